"""A fence's options: `name=value` after the word `world`, or `:name: value` on its first lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from qldsl.api import options as keywords
from qldsl.api import solving
from qldsl.api.loading import reading
from qldsl.compiler.compile import Overrides
from qldsl.embed.fence import Fence
from qldsl.methods import SETTINGS
from qldsl.settings import OTHER_OPTIONS
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, listed

_LONGEST = 1000
_INLINE = re.compile(r"""([^\s=]*)(?:=(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S)|((?:\([^()]*\)|\S)*)))?""")
_BRACED = re.compile(r"(\s*)\{(.*)\}\s*")
_FIELD = re.compile(r"\s*:([^\s:]+):(.*)")
_OF_COMPARING = ("seeds", "vary", "plot", "against", "smooth")
_SWITCH = {"": True, "true": True, "yes": True, "false": False, "no": False}


class Written(NamedTuple):
    """One option, and where it stands."""

    name: str
    value: str
    row: int
    columns: tuple[int, int]


@dataclass
class Options:
    first_row: int
    """Where the world itself begins."""
    extra: tuple[str, ...] = ()
    """The options that are the host's own, as `as` is in a notebook."""
    values: dict[str, Any] = field(default_factory=dict)
    params: dict[str, float] = field(default_factory=dict)
    written: dict[str, Written] = field(default_factory=dict)

    def get(self, name: str, default: Any = None) -> Any:
        return self.values.get(name, default)

    @property
    def overrides(self) -> Overrides:
        usual = keywords.overrides(self.params, self.get("discount"), self.get("from"), self.get("to"))
        kind = None if "as" in self.extra else self.get("as")
        return usual._replace(
            reading=reading(self.get("missing"), kind, self.get("legend"), self.get("both-ways", False))
        )

    @property
    def learning(self) -> dict[str, Any]:
        """The keywords of `World.learn`."""
        return {name: self.values[name] for name in ("learner", "method", *SETTINGS) if name in self.values}

    @property
    def has_rounds(self) -> bool:
        return "iterations" in self.values or self.get("method", "").lower() in solving.SOLVERS

    @property
    def style(self) -> dict[str, Any]:
        """The keywords of `Result.render`."""
        return {name: self.values[name] for name in ("digits", "caption", "normalise") if name in self.values}

    @property
    def traces(self) -> bool:
        return self.get("trace", "route" in self.values)

    @property
    def compares(self) -> bool:
        return self.get("compare", False)

    @property
    def solves(self) -> bool:
        """Beside a learner's other settings, `policy` is one of them."""
        if self.traces or self.compares:
            return False
        return self.get("solve", False) or self.has_rounds or self.learning.keys() - {"seed"} == {"policy"}

    def error(self, fence: Fence, name: str, message: str, hint: str = "") -> Diagnostic:
        """An error at this option, or at the fence if it has none such."""
        where = self.written.get(name)
        return fence.error(message, hint, where.row, where.columns) if where else fence.error(message, hint)


def read(fence: Fence, extra: tuple[str, ...] = ()) -> Options:
    """Raises WorldError with every mistake. `extra` names more options, whose values are text."""
    rows = (row for row, text in enumerate(fence.body, 1) if text.strip() and not _FIELD.match(text))
    options = Options(next(rows, len(fence.body) + 1), extra)
    readers = _READERS | dict.fromkeys(extra, _text)
    errors = []
    for option in _written(fence, options.first_row):
        try:
            _take(options, option, readers)
        except UsageError as error:
            errors.append(fence.error(str(error), "", option.row, option.columns))
            if len(errors) == limits.ERRORS:
                break
    errors = errors or [options.error(fence, name, message) for name, message in _conflicts(fence, options)]
    if errors:
        raise WorldError(errors)
    return options


def _written(fence: Fence, first_row: int) -> Iterator[Written]:
    for row in range(first_row):
        text = fence.text(row)
        if len(text.strip()) > _LONGEST:
            raise WorldError([fence.error(f"a line of options may have {_LONGEST:,} characters at most", row=row)])
        if row and (found := _FIELD.match(text)):
            yield Written(found[1], found[2].strip(), row, (found.start(1) - 1, len(text.rstrip())))
        elif not row:
            if braced := _BRACED.fullmatch(text):
                text = f"{braced[1]} {braced[2]}"  # with the same columns
            for found in _INLINE.finditer(text):
                if braced and found[0] == ".answer":
                    yield Written("answer", "", row, found.span())
                elif found[0] and not (braced and found[0][0] in ".#"):  # a class or an id
                    yield Written(found[1], found[2] or found[3] or found[4] or "", row, found.span())


def _take(options: Options, option: Written, readers: dict[str, Callable[[str, str], Any]]) -> None:
    name = option.name.lower()
    if name not in readers:
        meant = OTHER_OPTIONS.get(name)
        advice = f"; it is called `{meant}` here" if meant else did_you_mean(name, readers)
        known = f"; write NAME=VALUE, quoted if it has spaces, for {listed(list(readers), most=len(readers))}"
        raise UsageError(f"there is no option `{option.name}`{advice or known}")
    if name in options.written and name not in ("set", "route", "vary"):
        raise UsageError(f"`{name}` is given twice")
    options.written[name] = option
    value = readers[name](name, option.value)
    if name == "set":
        options.params |= value
    elif name in ("route", "vary"):
        options.values.setdefault(name, []).append(value)
    else:
        options.values[name] = value


def _conflicts(fence: Fence, options: Options) -> Iterator[tuple[str, str]]:
    if options.get("file") and options.first_row <= len(fence.body):
        yield "file", "this fence has both a `file` and a world of its own; remove one"
    kinds = [name for name in ("solve", "iterations", "route", "trace", "compare") if options.get(name)]
    if len({{"iterations": "solve", "route": "trace"}.get(name, name) for name in kinds}) > 1:
        yield kinds[-1], f"a fence shows one thing, so `{kinds[-1]}` cannot go with `{kinds[0]}`"
    for name in (name for name in _OF_COMPARING if name in options.values and not options.compares):
        yield name, f"`{name}` is for a fence with `compare`"
    for name in (name for name in ("show", *options.style) if options.compares and options.get(name, ()) != ()):
        yield name, f"a comparison would ignore `{name}`"
    if options.solves:
        is_solver = options.get("method", "").lower() in solving.SOLVERS
        for name in sorted(options.learning.keys() - {"seed", "policy", *["method"] * is_solver}):
            yield name, f"this fence solves its world and learns nothing, so it would ignore `{name}`"
        try:
            keywords.sections(options.get("show", ()), "policy" in options.values and not options.has_rounds)
        except UsageError as error:
            yield "show", str(error)


def _text(name: str, value: str) -> str:
    if not value.strip():
        raise UsageError(f"`{name}` needs a value, with no space around the `=`")
    return value


def _switch(name: str, value: str) -> bool:
    if value.lower() not in _SWITCH:
        raise UsageError(f"`{name}` is `true` or `false`, not `{value}`")
    return _SWITCH[value.lower()]


def _show(name: str, value: str) -> tuple[str, ...]:
    return () if value.lower() == "none" else keywords.sections(_text(name, value), has_verdict=True)


def _set(name: str, value: str) -> dict[str, float]:
    pairs = [pair.partition("=") for pair in value.split(",")]
    if not all(parameter.strip() and number for parameter, _, number in pairs):
        raise UsageError(f"`{name}` takes NAME=N, as in `set=slip=0.1`")
    params = {parameter.strip(): number for parameter, _, number in pairs}
    return dict(keywords.overrides(params, None, None, None).params)


def _discount(name: str, value: str) -> float | None:
    return keywords.overrides(None, _text(name, value), None, None).discount


def _reading(name: str, value: str) -> str:
    keyword: dict[str, Any] = {"kind" if name == "as" else name: _text(name, value)}
    reading(**keyword)
    return value


def _caption(name: str, value: str) -> bool:
    if value.lower() not in _SWITCH:
        raise UsageError(f"`{name}` is `true` or `false`; words of your own are called `title` here")
    return _switch(name, value)


def _vary(name: str, value: str) -> tuple[str, list[str]]:
    varied, _, values = value.partition("=")
    if not (varied.strip() and values.strip()):
        raise UsageError(f"`{name}` takes NAME=a,b,c, as in `vary=rate=0.1,0.5`")
    return varied.strip(), [each.strip() for each in values.split(",")]


def _count(name: str, value: str) -> int:
    if (count := keywords.number(f"`{name}`", _text(name, value))) < 1 or count % 1:
        raise UsageError(f"`{name}` is a whole number from 1 up, not `{value}`")
    return int(count)


def _first_line(name: str, value: str) -> int:
    """Material's step and emphasis may follow it."""
    if not re.fullmatch(r"(\d{1,9}( \d+){0,2})?", value):
        raise UsageError(f'`{name}` takes the first line\'s number, as in `{name}="1"`')
    return int(value.partition(" ")[0] or 1)


def _lines(name: str, value: str) -> list[range]:
    runs = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", each) for each in re.split("[ ,]+", value.strip())]
    if not all(runs):
        raise UsageError(f'`{name}` takes lines\' numbers, as in `{name}="2 4-6"`')
    return [range(int(run[1]), int(run[2] or run[1]) + 1) for run in runs if run]


def _iterations(name: str, value: str) -> str:
    solving.round_numbers(_text(name, value))
    return value


def _setting(name: str, value: str) -> str:
    keywords.setting(name, _text(name, value))
    return value


_READERS: dict[str, Callable[[str, str], Any]] = {
    "show": _show,
    **dict.fromkeys(("source", "picture", "solve", "trace", "compare", "answer", "normalise", "both-ways"), _switch),
    **dict.fromkeys(("file", "title", "from", "to", "learner", "method", "route", "plot", "against"), _text),
    **dict.fromkeys(("seeds", "smooth"), _count),
    "vary": _vary,
    "caption": _caption,
    "digits": lambda name, value: keywords.style(_text(name, value)).digits,
    "linenums": _first_line,
    "hl_lines": _lines,
    "set": _set,
    "discount": _discount,
    **dict.fromkeys(("missing", "as", "legend"), _reading),
    "iterations": _iterations,
    **dict.fromkeys(SETTINGS, _setting),
}
