"""The series of 2F1(-n, b; c; z) for a large n or a large c, in any number system.

For 0 < z < 1, expanding (1 - x)^(c-b-1) in Euler's integral term by term (Watson's lemma; on the
generating function the same step is Darboux's method) gives

    2F1 = Γ(c)/Γ(c-b) · z^-b · Γ(n+1)/Γ(n+1+b) · Σ_k (1+b-c)_k (b)_k / (k! (n+1+b)_k z^k).

For c - b ≥ 1 and b + N > 0 the binomial coefficients sum to less than 2^(c-b+1) in size, so N terms
leave an error below 2^(c-b+1) |(b)_N| / ((n+1+b)_N z^N).

The derivative in b at b = 0, which thresholds need, is

    ψ(c) - ln z - ψ(n+1) + Σ_{k≥1} (1-c)_k / (k (n+1)_k z^k),

with the same bound if (N-1)! stands for (b)_N.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any


def pfaff(b: Any, c: Any, z: Any) -> tuple[Any, Any, Any]:
    """2F1(a, b; c; z) is (1 - z)^-a times 2F1(a, ...) at these. It takes z < 0 to 0 < z < 1, and back."""
    return c - b, c, z / (z - 1)


def gauss_terms(a: Any, b: Any, c: Any, z: Any) -> Iterator[Any]:
    """The defining series from k = 1 on. For z < 0 it is asymptotic in a large c."""
    term = 1
    for k in count():
        term = term * ((a + k) * (b + k) * z / (k + 1)) / (c + k)
        yield term


def watson_terms(n: Any, b: Any, c: Any, z: Any) -> Iterator[tuple[Any, Any]]:
    """Terms from k = 1 on, each with its error bound before the factor 2^(c-b+1), all divided by b.

    Leaving b out lets the same terms serve the derivative at b = 0.
    """
    bound = 1 / ((n + 1 + b) * z)
    weight = 1 + b - c
    for k in count(1):
        yield weight * bound, bound
        bound = bound * (b + k) / ((n + 1 + b + k) * z)
        weight = weight * (1 + b - c + k) / (k + 1)
