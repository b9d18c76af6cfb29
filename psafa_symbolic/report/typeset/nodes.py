"""A formula as a tree of LaTeX. Brackets follow from precedence, so a name can stand in for any node."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from .widths import math_width

SLOT = "\0"


class Binding(IntEnum):
    """How tightly a node holds together."""

    SUM = 0
    OPEN = 1  # runs on to the right, as ln x, a/b and Σ do
    PRODUCT = 2
    POWER = 3
    ATOM = 4


@dataclass(eq=False)
class Node:
    """`template`, with each SLOT taken by the next child."""

    template: str = ""
    children: Sequence["Node"] = ()
    binding: Binding = Binding.ATOM
    storeys: int = 0  # 1 for a fraction or a large operator
    variables: frozenset[str] = frozenset()  # bound variables that the template shows
    binds: frozenset[str] = frozenset()
    is_value: bool = True  # false for what cannot be named, such as an argument list or a condition
    height: int = field(init=False)
    size: int = field(init=False)
    indices: frozenset[str] = field(init=False)  # what a name for this node must take as arguments

    def __post_init__(self) -> None:
        self.height = self.storeys + max((child.height for child in self.children), default=0)
        self.size = 1 + len(self.template) + sum(child.size for child in self.children)
        self.indices = self.variables.union(*(child.indices for child in self.children)) - self.binds

    @cached_property
    def latex(self) -> str:
        return self._written()

    @cached_property
    def width(self) -> float:
        return math_width(self.latex)

    def fits(self, room: float) -> bool:
        # The size comes first: written out, shared parts can make the LaTeX exponentially long.
        return self.size < 10 * room and self.height <= 3 and self.width <= room

    def _written(self) -> str:
        first, *rest = self.template.split(SLOT)
        return first + "".join(x.latex + text for x, text in zip(self.children, rest, strict=True))


class Digits(Node):
    """An unsigned number, which may break anywhere."""


class Ratio(Node):
    """Two numbers with a slash between them, which may break as they do."""


class Choice(Node):
    """Cases. The children are values and conditions by turns."""

    def _written(self) -> str:
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        rows = [f"{full_size(value)} & {condition.latex}" for value, condition in pairs]
        gap = r" \\[2ex] " if self.height > self.storeys else r" \\ "
        return rf"\begin{{cases}} {gap.join(rows)} \end{{cases}}"


class Fraction(Node):
    def _written(self) -> str:
        return r"\frac" + "".join(f"{{{full_size(child)}}}" for child in self.children)


class Sum(Node):
    """`template` holds the sign of each child."""

    def signed(self) -> list[tuple[str, Node]]:
        return list(zip(self.template, self.children, strict=True))

    def _written(self) -> str:
        (sign, first), *rest = self.signed()
        return sign.strip("+") + first.latex + "".join(f" {sign} {term.latex}" for sign, term in rest)


class Product(Node):
    def _written(self) -> str:
        pairs = zip(self.children, self.children[1:], strict=False)
        return self.children[0].latex + "".join(between(x, y) + y.latex for x, y in pairs)


@dataclass(eq=False)
class Guard(Node):
    """Its child, in brackets if that binds less tightly than `needs`."""

    needs: Binding = Binding.ATOM

    def _written(self) -> str:
        (inner,) = self.children
        return inner.latex if inner.binding >= self.needs else _bracket(inner.latex, inner.height)


class Brackets(Node):
    def _written(self) -> str:
        return _bracket(super()._written(), self.height)


def _bracket(latex: str, height: int) -> str:
    return rf"\left({latex}\right)" if height else f"({latex})"


def full_size(node: Node) -> str:
    return rf"\displaystyle {node.latex}" if node.height else node.latex


def between(left: Node, right: Node) -> str:
    """What keeps two factors apart."""
    if right.latex.startswith("10^"):
        return r" \times "
    if right.latex[0].isdigit() or right.latex.startswith(r"\frac"):
        return r" \cdot "
    wordy = r"\mathrm" in left.latex or right.latex.startswith((r"\mathrm", "{}", r"\Gamma"))
    return r" \, " if wordy or "!" in (left.latex[-1], right.latex[-1]) else " "


def form(template: str, *children: Node, binding: Binding = Binding.ATOM, storeys: int = 0) -> Node:
    """A node from our own `template`, where each @ is a child."""
    return Node(template.replace("@", SLOT), children, binding, storeys)


def phrase(template: str, *children: Node, binding: Binding = Binding.ATOM) -> Node:
    """As `form`, for what has no value of its own."""
    return Node(template.replace("@", SLOT), children, binding, is_value=False)


def guard(node: Node, needs: Binding) -> Node:
    return node if node.binding >= needs else Guard(children=(node,), is_value=False, needs=needs)


def brackets(*items: Node, template: str | None = None) -> Node:
    return Brackets((template or ", ".join("@" * len(items))).replace("@", SLOT), items, is_value=False)


def add(terms: Iterable[tuple[str, Node]]) -> Node:
    """A sum of terms, each with its sign."""
    flat: list[tuple[str, Node]] = []
    for sign, term in terms:
        flat += (
            term.signed() if isinstance(term, Sum) and sign == "+" else [(sign, guard(term, Binding.OPEN))]
        )
    if not flat:
        return Digits("0")
    if len(flat) == 1 and flat[0][0] == "+":
        return flat[0][1]
    return Sum("".join(sign for sign, _ in flat), [term for _, term in flat], Binding.SUM)


def multiply(factors: Sequence[Node]) -> Node:
    if len(factors) <= 1:
        return factors[0] if factors else Digits("1")
    *front, last = sorted(factors, key=lambda factor: factor.binding == Binding.OPEN)
    guarded = [*(guard(factor, Binding.PRODUCT) for factor in front), guard(last, Binding.OPEN)]
    flat = [x for each in guarded for x in (each.children if isinstance(each, Product) else [each])]
    return Product(children=flat, binding=Binding.OPEN if last.binding == Binding.OPEN else Binding.PRODUCT)


def divide(top: Node, bottom: Node, slash: bool) -> Node:
    if slash and isinstance(top, Digits) and isinstance(bottom, Digits):
        return Ratio(f"{SLOT}/{SLOT}", (top, bottom), Binding.OPEN)
    if slash:
        return form("@/@", guard(top, Binding.PRODUCT), guard(bottom, Binding.POWER), binding=Binding.OPEN)
    return Fraction(children=(top, bottom), binding=Binding.PRODUCT, storeys=1)


def script(mark: str, node: Node) -> Node:
    """A subscript or a superscript, to follow its base."""
    single = not node.children and len(node.template) == 1
    return phrase(mark + ("@" if single else "{@}"), node)
