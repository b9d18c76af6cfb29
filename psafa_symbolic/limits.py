"""The documented limits (docs/methods.md). Past them a request is refused before any work starts."""

from .errors import LimitExceeded

DEPTH = 10**100
DIGITS = 2_000
TERMS = 20
ACTIONS = 10_000
PHASES = 1_000
EXACT_BITS = 4 * 10**7
EXACT_WORK = 10**11
SYMBOLIC_DEPTH = 2_000
NESTED_DEPTH = 60
POLYNOMIAL_TERMS = 200_000
SYMBOLIC_STATES = 48
EXACT_STATES = 4_000
LISTED_STATES = 10**6
ROUNDED_STATES = 5 * 10**5
DENSE_STATES = 1_000
CHECKED_STATES = 20_000
SPARSE_STATES = 4 * 10**6
MOVES = 5 * 10**7
ROUNDED_BYTES = 3 * 10**9
PASSAGE_STATES = 5 * 10**5
STEPPED_DEPTH = 10**7
BOUNDED_DEPTHS = 10**5
SCANNED_DEPTH = 1_000
SPECTRUM_STATES = 200
EXPANDED_PENALTIES = 8
SYMBOLIC_PENALTIES_OF_A_LIMIT = 3
LEARNING_WORK = 10**10
SIMULATED_STEPS = 10**12


def require(amount: float, limit: int, what: str, remedy: str) -> None:
    """Refuse when `amount`, a count of `what`, is above `limit`."""
    if amount > limit:
        raise LimitExceeded(f"{what}: {_short(amount)} is past the limit of {_short(limit)}; {remedy}")


def require_whole_chain(states: int) -> None:
    require(states, SPARSE_STATES, "states of a whole chain", "use a smaller depth")


def _short(amount: float) -> str:
    if amount < 10**12:
        return f"{int(amount):,}"
    return f"{amount:.3g}" if amount < 10**300 else "more than 1e+300"
