"""Lists as people type them."""

import re

from ...errors import InvalidInput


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
    entries = [""]
    for at, part in enumerate(re.split(r"(\s*[,;]\s*|\s+)", tight.strip().rstrip(",;"))):
        if at % 2 and entries[-1].count("(") <= entries[-1].count(")"):
            entries.append("")
        else:
            entries[-1] += part
    return [] if entries == [""] else entries
