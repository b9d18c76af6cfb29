"""The automata, as rules. Nothing outside this file knows one of them from another."""

import difflib
from collections.abc import Callable
from typing import Any, Literal

import sympy as sp

from .. import limits, symbols
from ..errors import InvalidInput
from ..model.environment import read_penalties
from ..model.reading.floats import summing_to_one
from ..model.reading.values import read_count, read_probability
from ..model.rules import Entry, Rules
from ..model.schedule import Schedule
from ..model.tables import Chance, Counter, Table
from .automaton import Automaton

ONE_OVER_D = 1 / symbols.d


def by_depth(
    reward: Any,
    penalty: Any,
    *,
    theta: Any = ONE_OVER_D,
    theta_last: Any = None,
    entry: Entry = "first",
    name: str = "Custom automaton",
) -> Automaton:
    """An automaton with one branch of D states for each action, all following the same rules.

    Parameters
    ----------
    reward, penalty
        A move, or a dict from moves to probabilities. A move is "up", "down", "stay", "first", "last",
        "switch", or a target depth such as d + 2. A probability may use d, D and theta[d].
    theta, theta_last
        What theta[d] stands for: a formula or a list; and θ_D, if it differs.
    entry
        Where a switch leads: the "first" or "last" depth of the next branch, or a "neutral" state.
    """
    return Automaton(Rules.read(reward, penalty, entry, Schedule.read(theta, theta_last)), str(name))


def from_matrices(reward: Any, penalty: Any, actions: Any, *, name: str = "Custom automaton") -> Automaton:
    """Any finite automaton.

    Parameters
    ----------
    reward, penalty
        The transition matrix on that response, with rows as from-states; or a dict of one for each action.
    actions
        For each state, its action (from 1), or a row of action probabilities.
    """
    return Automaton(Table.read(reward, penalty, actions), str(name))


def fan(
    up: Any = 0,
    down: Any = 0,
    theta: Any = ONE_OVER_D,
    ignore: Any = 0,
    *,
    theta_last: Any = None,
    name: str = "PSAFA",
) -> Automaton:
    """The whole family. A reward goes one deeper. A penalty switches with probability θ_d, and otherwise goes
    `up`, goes `down` or stays. A share `ignore` of the penalties is taken as rewards."""
    rise, fall = summing_to_one([read_probability(up, "up"), read_probability(down, "down")], [up, down])
    if (rise + fall - 1).is_positive:
        raise InvalidInput(f"up + down is {rise + fall}; it must be at most 1")
    ignored, switch = read_probability(ignore, "ignore"), symbols.theta[symbols.d]
    moved = (1 - ignored) * (1 - switch)
    penalty = {
        "switch": (1 - ignored) * switch,
        "up": ignored + moved * rise,
        "stay": moved * (1 - rise - fall),
        "down": moved * fall,
    }
    return by_depth("up", penalty, theta=theta, theta_last=theta_last, name=name)


def ambivalent(theta: Any = ONE_OVER_D, *, theta_last: Any = None, ignore: Any = 0) -> Automaton:
    """The PSAFA in which a penalty without a switch leaves the state as it is."""
    return fan(0, 0, theta, ignore, theta_last=theta_last, name="Ambivalent")


def optimistic(theta: Any = ONE_OVER_D, *, theta_last: Any = None, ignore: Any = 0) -> Automaton:
    """The PSAFA in which a penalty without a switch goes one deeper."""
    return fan(1, 0, theta, ignore, theta_last=theta_last, name="Optimistic")


def pessimistic(theta: Any = ONE_OVER_D, *, theta_last: Any = None, ignore: Any = 0) -> Automaton:
    """The PSAFA in which a penalty without a switch goes one shallower; at depth 1 it always switches."""
    return fan(0, 1, theta, ignore, theta_last=theta_last, name="Pessimistic")


def tsetlin() -> Automaton:
    """Tsetlin's L: a reward goes one deeper and a penalty one shallower."""
    return by_depth("up", "down", name="Tsetlin L")


def tsetlin_g() -> Automaton:
    """Tsetlin's G: as L, but a switch lands at the last depth."""
    return by_depth("up", "down", entry="last", name="Tsetlin G")


def krinsky() -> Automaton:
    """A reward goes straight to the last depth, and a penalty one shallower."""
    return by_depth("last", "down", name="Krinsky")


def krylov() -> Automaton:
    """As Tsetlin's L, but a fair coin turns half of the penalties into rewards."""
    return by_depth("up", {"up": sp.S.Half, "down": sp.S.Half}, name="Krylov")


def star(reward_slip: Any = 0, penalty_slip: Any = 0) -> Automaton:
    """STAR: branches meet in a neutral state. A reward goes one deeper and a penalty one shallower, but each
    acts as the other with its probability of a slip."""
    on_reward = read_probability(reward_slip, "reward_slip")
    on_penalty = read_probability(penalty_slip, "penalty_slip")
    reward, penalty = {"up": 1 - on_reward, "down": on_reward}, {"up": on_penalty, "down": 1 - on_penalty}
    return by_depth(reward, penalty, entry="neutral", name="STAR")


def pure_chance() -> Automaton:
    """The baseline, which picks every action uniformly."""
    return Automaton(Chance(), "Pure chance")


def cover_hellman(leave: Any = "1/100", counts: Literal["penalties", "rewards"] = "penalties") -> Automaton:
    """A counter of 2D states for two actions. As `leave` → 0 it nears `cover_hellman_bound`, if it counts
    the more telling response: penalties when c_1 + c_2 ≤ 1, and rewards otherwise."""
    if counts not in ("penalties", "rewards"):
        raise InvalidInput(f"counts must be 'penalties' or 'rewards', not {counts!r}")
    return Automaton(Counter(read_probability(leave, "leave"), counts), "Cover-Hellman")


def cover_hellman_bound(c: Any, states: Any) -> sp.Expr:
    """Cover and Hellman's bound on the share of the better of two actions, for that many states."""
    penalties, size = read_penalties(c), read_count(states, "the number of states")
    if len(penalties) != 2:
        raise InvalidInput(f"the Cover-Hellman bound is for 2 actions, not {len(penalties)}")
    limits.require(size, limits.LISTED_STATES, "states in an exact bound", "use fewer states")
    low, high = sp.Min(*penalties), sp.Max(*penalties)
    ratio = sp.S.One if low == high else sp.Min(low / high, (1 - high) / (1 - low))
    return 1 / (1 + ratio ** (size - 1))


PSAFA: dict[str, Callable[..., Automaton]] = {
    each.__name__: each for each in (ambivalent, optimistic, pessimistic)
}
CLASSICAL: dict[str, Callable[..., Automaton]] = {
    each.__name__: each for each in (tsetlin, tsetlin_g, krinsky, krylov, star, cover_hellman, pure_chance)
}
_ALL = {**PSAFA, "fan": fan, **CLASSICAL}
_OTHER_SPELLINGS = {"tsetlin_l": "tsetlin", "chance": "pure_chance"}


def maker_named(name: str) -> Callable[..., Automaton]:
    key = "_".join(name.lower().replace("-", " ").replace("–", " ").split())
    key = _OTHER_SPELLINGS.get(key, key)
    if key not in _ALL:
        close = difflib.get_close_matches(key, _ALL, n=1)
        hint = f"did you mean {close[0]}?" if close else f"choose one of {', '.join(_ALL)}"
        raise InvalidInput(f"there is no automaton called {name!r}; {hint}")
    return _ALL[key]
