"""One cell of a table, as people write it: a name, or a number in any country's style."""

import re

from qldsl.support.words import normal

_EMPTY = {"", "-", "–", "—", "·", "na", "n/a", "#n/a", "nan", "null", "none", "-inf", "-infinity", "-∞"}
_FIGURE = re.compile(r"[-+]?(\d[\d.,]{0,400}|[.,]\d{1,400})(e[-+]?\d{1,4})?")
_ONE_FIGURE = re.compile(r"[^.,?]*(([.,])\d{3}(\2\d{3})*)?([.,][^.,]*)?")
_PLAIN = re.compile(r"-?[0-9]{1,20}([.,][0-9]{1,20})?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_FLOAT = re.compile(r"-?(\d{1,15}\.0+|\d\.\d+[eE]\+0\d)")
_MINUS = str.maketrans("−–", "--")
_GUARDED = {"'" + character for character in "-+=@'"}
_OTHER_MARK = {".": ",", ",": "."}


def is_figure(cell: str) -> bool:
    """Whether it is one number, which `1,0,0` is not."""
    return bool(_ONE_FIGURE.fullmatch(figure_of(cell) or "?"))


def label(cell: str) -> str:
    """A cell as a name, without the apostrophe that keeps a spreadsheet from running it."""
    return normal(" ".join((cell[1:] if cell[:2] in _GUARDED else cell).split()))


def without_point(name: str) -> str:
    """`1` for `1.0`, as programs write a whole number in a column of floats."""
    return str(int(float(name))) if "." in name and _FLOAT.fullmatch(name) and float(name).is_integer() else name


def figure_of(cell: str) -> str | None:
    """The cell as a bare numeral; empty if it stands for nothing; None if it is a word."""
    if _PLAIN.fullmatch(cell):
        return cell
    text = cell.lower().translate(_MINUS).removeprefix("'")
    if text in _EMPTY:
        return ""
    text = re.sub(r"(?<=\d)[ '’\u202f](?=\d{3}(?!\d))", "", text)
    text = re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text)  # as accountants write -1
    return text if _FIGURE.fullmatch(text) else None


def decimal_mark(figure: str) -> str:
    """The decimal mark that a numeral proves, if any: 0,5 and 1.000.000 prove a comma, and 1,000 proves nothing."""
    last = max(figure.rfind("."), figure.rfind(","))
    mark = figure[last] if last >= 0 else ""
    if mark and _GROUPED[mark].fullmatch(figure):
        return _OTHER_MARK[mark] if figure.count(mark) > 1 else ""
    return mark


def value_of(figure: str, mark: str) -> float:
    """With this decimal mark. Raises ValueError if the figure does not fit it."""
    whole, _, fraction = figure.partition(mark)
    if _GROUPED[_OTHER_MARK[mark]].fullmatch(whole):
        whole = whole.replace(_OTHER_MARK[mark], "")
    return float(f"{whole}.{fraction}" if fraction else whole)
