"""Plain text and symbol names, made safe for pdflatex and for MathJax."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega epsilon phi vartheta"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩϵϕϑ", _GREEK_NAMES.split(), strict=True))
_SIGN_NAMES = "to infty leq geq times neq approx pm cdot in sim surd partial ldots leftarrow Rightarrow ell"
SIGNS = dict(zip("→∞≤≥×≠≈±·∈∼√∂…←⇒ℓ", _SIGN_NAMES.split(), strict=True))
_MATH = {
    **{sign: rf"\{name}" for sign, name in (GREEK | SIGNS).items()},
    **{greek: rf"\mathrm{{{x}}}" for greek, x in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)},
    **{raised: f"{{}}^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"{{}}_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"−": "-", "<": "<", ">": ">", "|": r"\vert", "\\": r"\backslash", "ς": r"\varsigma", "µ": r"\mu"},
}
_TEXT = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}", "`": "{`}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
}
_IN_NAMES = {
    **{sign: "\\" + sign for sign in "#$%&_{} "},
    **{"~": r"{\sim}", "^": r"{\hat{\ }}", "`": r"{\grave{\ }}", '"': r"\text{''}"},
    **{sign: rf"\text{{{sign}}}" for sign in "-'"},
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENT_MACROS = dict(zip(_ACCENTS, "`'^~=u.\"rHvc", strict=True))
_SPECIAL_LETTERS = "ßæÆœŒøØłŁı§"
# Only the letters of our own notation, so that a user's "a_b" stays as typed.
_SUBSCRIPTED = re.compile(rf"(?<!\w)([{''.join(GREEK)}bcgpHKMPT])_(\d+|[dDijkruv])(?!\w)")
_LONG_WORD = 20


class Reference(str):
    """Text such as "(C.3)", which LaTeX writes for itself from a label."""

    latex: str


def reference(text: str, latex: str) -> Reference:
    made = Reference(text)
    made.latex = latex
    return made


def escape(text: str) -> str:
    """`text` for a paragraph of pdflatex."""
    if isinstance(text, Reference):
        return text.latex
    pieces = _SUBSCRIPTED.split(text)
    out = [_escape_words(pieces[0])]
    for letter, index, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        out += [f"${_MATH.get(letter, letter)}_{{{index}}}$", _escape_words(rest)]
    return "".join(out)


def _escape_words(text: str) -> str:
    words = re.split(r"\s+", unicodedata.normalize("NFC", text))
    return " ".join(map(_escape_word, words)).replace("$$", "${}$")


def _escape_word(word: str) -> str:
    glyphs = [_in_text(character) for character in word]
    long = len(word) > _LONG_WORD or any("U+" in glyph for glyph in glyphs)
    return (r"\allowbreak{}" if long else "").join(glyphs)


def _in_text(character: str) -> str:
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character in _TEXT:
        return _TEXT[character]
    if " " <= character <= "~" or character in _SPECIAL_LETTERS:
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENT_MACROS:
        return rf"\{_ACCENT_MACROS[marks[0]]}{{{letter}}}"
    # The standard fonts of pdflatex have no such glyph.
    return f"{{[}}U+{ord(character):04X}{{]}}"


def verbatim_name(name: str, web: bool) -> str:
    """`name`, character for character, in math mode. MathJax reads no escapes inside \\text."""

    def one(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        if character in _IN_NAMES:
            return _IN_NAMES[character]
        if character in _MATH or " " < character <= "~":
            return f"{{{_MATH.get(character, character)}}}"
        if character.isspace():
            return r"\ "
        return rf"\text{{{character if web and character.isprintable() else _in_text(character)}}}"

    return rf"\mathrm{{{''.join(map(one, unicodedata.normalize('NFC', name)))}}}"


def words_in_math(text: str, web: bool) -> str:
    """`text` for use inside a formula."""
    if not web:
        return rf"\text{{{escape(text)}}}"
    pieces = re.split(r"([#$%&_{}\\^~`<>|]+)", re.sub(r"\s+", " ", text))
    return "".join(verbatim_name(x, web) if at % 2 else rf"\text{{{x}}}" for at, x in enumerate(pieces) if x)


def braced(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"


def split_name(name: str) -> tuple[str, str] | None:
    """The letter and the subscript of a name such as c, c1, c_u or theta_d. None for any other name."""
    match = re.fullmatch(r"([^\W\d_]+)(?:_([A-Za-z0-9]+)|([0-9]+))?", name)
    if not match:
        return None
    stem = GREEK.get(match[1], match[1])
    if stem in GREEK.values():
        stem = "\\" + stem
    elif not (len(stem) == 1 and stem.isascii()):
        return None
    return stem, match[2] or match[3] or ""


def spell(name: str, web: bool = False) -> str:
    """The LaTeX for a symbol's name."""
    parts = split_name(name)
    if parts is None:
        return verbatim_name(name, web)
    letter, index = parts
    if index in GREEK.values():
        index = "\\" + index
    elif len(index) > 2 and not index.isdigit():
        index = rf"\mathrm{{{index}}}"
    return f"{letter}_{braced(index)}" if index else letter
