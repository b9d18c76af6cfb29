"""Exact ratios of long rising factorials."""

import math

from flint import fmpq, fmpz

_RUN = 48


def rising_ratio(x: fmpq, y: fmpq, n: int) -> fmpq:
    """(x)_n / (y)_n."""
    common = x.q.gcd(y.q)
    return fmpq(_progression(x, n), _progression(y, n)) * fmpq(y.q // common, x.q // common) ** n


def _progression(x: fmpq, n: int) -> fmpz:
    """The product of the numerators of x, x + 1, ..., in halves so that the large products are balanced."""
    start, step = int(x.p), int(x.q)
    if step == 1 and start > 0:
        return fmpz(start).rising(n)
    terms = range(start, start + n * step, step)
    factors = [fmpz(math.prod(terms[at : at + _RUN])) for at in range(0, n, _RUN)] or [fmpz(1)]
    while len(factors) > 1:
        factors = [math.prod(factors[at + 1 : at + 2], start=factors[at]) for at in range(0, len(factors), 2)]
    return factors[0]
