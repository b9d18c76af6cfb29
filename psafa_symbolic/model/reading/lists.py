"""Lists as people type them."""

import re

from ...errors import InvalidInput

_OUTSIDE_BRACKETS = r"(?![^()]*\))"


def split_list(text: str) -> list[str]:
    """Split a typed list such as "0.2, 0.6", "(1/5 3/5)" or "20% 60%"."""
    text = text.strip()
    if re.fullmatch(r"\[.*\]|\([^()]*\)", text):
        text = text[1:-1]
    # Only a comma list that holds nothing but 0s and 1s can be meant as whole numbers.
    words = re.findall(r"(?<![\w./,])[0-9]+,[0-9]+(?![\w./])", text)
    commas = [word for word in words if not re.fullmatch("[01],[01]", word) or re.search(r"[\s;]", text)]
    if commas:
        raise InvalidInput(
            f"{commas[0]!r} looks like a number with a decimal comma; write it with a point, "
            f"as {commas[0].replace(',', '.')}, and put a space between values"
        )
    tight = re.sub(r"\s*([*/^+])\s*|\s+(-)\s+|\s+(%)", lambda match: match[match.lastindex or 0], text)
    entries = re.split(rf"(?:\s*[,;]\s*|\s+){_OUTSIDE_BRACKETS}", tight.strip().rstrip(",;"))
    return [] if entries == [""] else entries
