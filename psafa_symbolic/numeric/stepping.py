"""The sojourn of a plain ladder in balls, depth by depth, in constant memory."""

from flint import arb, ctx, fmpq

from .. import limits
from ..algebra.balls import BallEvaluator, Real, plus_minus
from ..algebra.field import Field
from ..chain.classes import not_ergodic
from ..chain.ladder import Ladder
from ..chain.transfer import Steps, Transfer, product
from ..model.validity import at_depth, is_nonincreasing
from ..progress import tracked
from ..symbols import C, D

_CHUNK = 512
_QUICK_TRY = 8_192


def stepped_sojourn(ladder: Ladder, penalty: object, depth: int, bits: int, has_formula: bool) -> Real | None:
    """T, or None if it is infinite. Stops as soon as the depths not yet taken provably cannot matter."""
    field = Field()
    steps = Steps(ladder, field, field(penalty), depth)
    with ctx.workprec(bits + depth.bit_length() + 32):
        evaluator = BallEvaluator({D: fmpq(depth)})
        evaluator = evaluator.given({C: evaluator(penalty)})
        last = ladder.last_rates(evaluator, depth)
        longest = _longest_stay(ladder, penalty, depth, evaluator) if depth > _CHUNK else None
        reach = min(depth, limits.STEPPED_DEPTH if has_formula else _QUICK_TRY)
        stop = depth if depth <= limits.STEPPED_DEPTH else 1 if longest is None else reach
        total = Transfer(*map(arb, (1, 0, 0, 1, 0, 0, 1)))
        for start in tracked(range(1, stop, _CHUNK), "Stepping through the depths"):
            end = min(start + _CHUNK, stop)
            if steps.in_integers is not None:
                chunk = [step.mapped(arb) for step in steps.integer_steps(start, end)]
            else:
                rows = (ladder.rates(evaluator, k) for k in range(start, end))
                chunk = [Transfer.step(arb(row.up), arb(row.down), arb(row.switch), arb(1)) for row in rows]
            total = total.then(product(chunk))
            if (
                longest is not None
                and (bounded := _whatever_follows(total, longest)).rel_accuracy_bits() >= bits
            ):
                return ladder.with_neutral_state(bounded, evaluator)
        limits.require(
            depth, limits.STEPPED_DEPTH, "depth with no closed form", "use θ_d = λ/(d + a) or a constant θ"
        )
        q, y, n = total.applied(arb(last.switch), arb(last.down), arb(1))
        if (q + y).is_zero():
            require_one_trap(n.is_zero())
            return None
        return ladder.with_neutral_state(n / (q + y), evaluator)


def require_one_trap(degenerate: bool) -> None:
    """A zero determinant means a trap. With a zero numerator too, a stay need not end in it."""
    if degenerate:
        raise not_ergodic(["one inside a branch", "one that never leads to it"])


def _longest_stay(ladder: Ladder, penalty: object, depth: int, evaluator: BallEvaluator) -> arb | None:
    """A bound on the mean time to a switch from any state, where switching is rarest at the deep end."""
    if ladder.listed is not None or not is_nonincreasing(
        at_depth(ladder.inner.switch.xreplace({C: penalty}), depth)
    ):
        return None
    rarest, last = ladder.rates(evaluator, depth - 1).switch, sum(ladder.last_rates(evaluator, depth))
    return arb((1 + 1 / last) * (1 + 1 / rarest)) if rarest > 0 and last > 0 else None


def _whatever_follows(total: Transfer, longest: arb) -> arb:
    """T for any deeper part: there, q lies in [0, 1] and t in [0, longest]."""
    absorbing, reflecting = total.qq + total.yq, total.qy + total.yy
    ends = (total.nq / absorbing).union(total.ny / reflecting)
    return ends + plus_minus(total.nn * longest / absorbing.min(reflecting))
