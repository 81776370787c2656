"""Names and numbers as people read them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from qldsl.support.extras import optional

# Controls, line separators, direction overrides and what no encoding or XML document can hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
WORD = re.compile(
    r'["“”„](?:\\.|[^"“”\\\n])*["“”]|(?:\w|[^\x00-\u02ff\u2000-\u20cf\u2100-\u2bff\u3000\ufeff]|(?<=\w)-(?=\w))+'
)
"""A name or keyword of a `.world` file, in text that may not parse."""


def normal(name: str) -> str:
    """The form in which names compare: NFC, without the selector that keyboards add to emoji."""
    return name if name.isascii() else unicodedata.normalize("NFC", name).replace("\ufe0f", "")


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that none reaches a terminal."""
    if text.isprintable():
        return text
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert(text: str) -> str:
    """Users' text, with an apostrophe before anything that a spreadsheet would run as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@", "'")) else text


@lru_cache(4096)
def width(text: str) -> int:
    """How many columns of a terminal printable text takes."""
    wcwidth = None if text.isascii() else optional("wcwidth")
    return max(wcwidth.wcswidth(text), 0) if wcwidth else len(text)


def quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(word: str) -> str:
    """The name that a word of a `.world` file stands for."""
    return normal(re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] in '"“”„' else word)


def is_plain(name: str) -> bool:
    """Whether the name needs no quotes: letters, marks, digits and `_`, with inner hyphens."""
    return all(
        part and all(c in "_\u200c\u200d" or unicodedata.category(c)[0] in "LMN" for c in part)
        for part in name.split("-")
    )


def written(name: str) -> str:
    """The name as a `.world` file writes it."""
    return name if is_plain(name) else quoted(name)


def figure(number: float, digits: int = 6) -> str:
    """The number to so many significant digits, though whole parts are never rounded away."""
    if 10**digits - 1 <= abs(number) < 1e15:
        return f"{number:.0f}"
    return f"{number + 0.0:.{digits}g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(names: Sequence[str], total: int | None = None, most: int = 5, joint: str = "and") -> str:
    """`a, b and c`, cut short after `most`. Give `total` if `names` holds only the first few."""
    total = len(names) if total is None else total
    shown = list(names[:most])
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    comma = "; " if any(re.search(r"^[^`]*(=| with ).*, ", name) for name in shown) else ", "  # in states' names
    return f"{comma.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was most likely meant."""
    from difflib import get_close_matches
    from heapq import nlargest
    from itertools import islice

    # Bounded and sifted first, because a world may have a million rooms.
    folded = {name.casefold(): name for name in islice(known, 5000)}
    word = word.casefold()[:100]
    pairs = {word[i : i + 2] for i in range(len(word))}
    alike = nlargest(50, folded, lambda name: sum(pair in name for pair in pairs) - abs(len(name) - len(word)))
    matches = get_close_matches(word, alike, n=1, cutoff=0.65)
    return folded[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A tail for a one-line message, or nothing."""
    meant = closest(word, known)
    return f"; did you mean `{meant}`?" if meant else ""
