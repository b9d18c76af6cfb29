"""Our own LaTeX notation as plain text, for a terminal."""

import re
from collections.abc import Iterator

from .characters import GREEK, SIGNS

_WORDS = {
    **{name: sign for sign, name in (*GREEK.items(), *SIGNS.items())},
    **dict(zip(["le", "ge", "ne", "sum", "prod", "int", "dots", "cdots"], "≤≥≠ΣΠ∫……", strict=True)),
    **dict(zip(["lfloor", "rfloor", "lceil", "rceil", "mid", "propto", "\\"], "⌊⌋⌈⌉|∝;", strict=True)),
    **dict.fromkeys(["quad", "qquad", ",", ";", " "], " "),
    **dict.fromkeys(["left", "right", "big", "bigl", "bigr", "Big", "Bigl", "Bigr", "displaystyle", "!"], ""),
}
_FONTS = ("text", "mathrm", "mathbb", "mathbf", "mathcal", "operatorname")


def spelled_out(latex: str) -> str:
    text = _group(iter(re.findall(r"\\[A-Za-z]+|\\.|.", latex, re.DOTALL)))
    return re.sub(" +", " ", re.sub("[≤≥≠→∼≈∈]", r" \g<0> ", text))


def _group(tokens: Iterator[str]) -> str:
    """All up to the closing brace."""
    return "".join(_item(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))


def _item(token: str, tokens: Iterator[str]) -> str:
    def argument(bracketed: bool = True) -> str:
        text = _item(next((x for x in tokens if x != " "), ""), tokens)
        return f"({text})" if bracketed and not re.fullmatch(r"\d+|\w(_\w)?|\W", text) else text

    if token == "{":
        return _group(tokens)
    if token in ("_", "^"):
        return token + argument()
    if not token.startswith("\\"):
        return {"&": "", "~": " ", "\n": " "}.get(token, token)
    name = token[1:]
    if name in ("frac", "tfrac", "dfrac"):
        top, bottom = argument(), argument()
        return f"({top}/{bottom})"
    if name == "binom":
        return f"binomial({argument(False)}, {argument(False)})"
    if name == "sqrt":
        return f"√{argument()}"
    if name in ("begin", "end"):
        argument()
        return "[" if name == "begin" else "]"
    return argument(False) if name in _FONTS else _WORDS.get(name, name)
