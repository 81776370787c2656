"""The options that commands share, and reading and writing by them."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from qldsl.api import options
from qldsl.api.loading import load_bytes, read_file
from qldsl.api.world import World
from qldsl.cli import own, reading, terminal
from qldsl.compiler.compile import Overrides
from qldsl.methods import METHODS, SETTINGS
from qldsl.render import BINARY
from qldsl.report import QUESTION, SECTIONS
from qldsl.source.diagnostics import Diagnostic, WorldError
from qldsl.source.files import Files, Unreadable, read_bounded, reason
from qldsl.source.writing import check_writable, write_file
from qldsl.support.errors import UsageError
from qldsl.support.words import listed

Command = TypeVar("Command", bound=Callable[..., Any])
Given = dict[str, Any]
"""A command's options, by name."""

TRACKED = "qldsl.files"
_NOT_SETTINGS = {"self", "world", "seeds", "vary", "executor", "method", "learner", "learners", "progress", "routes"}
_NOT_SETTINGS |= {"plot", "against", "smooth", "graded"}
_SUFFIXES = {"txt": "text", "gv": "dot", "htm": "html", "markdown": "md"}


def _all(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


file_argument = click.argument("file", type=click.Path(allow_dash=True, dir_okay=False, exists=True, readable=False))
loading_options = _all(
    click.option("--discount", metavar="N", help="Override the discount."),
    click.option("--from", "start", metavar="PLACE", help='Start here, such as hall or "(1,0)".'),
    click.option("--to", "goal", metavar="PLACE", help="Make this the goal."),
    *reading.OPTIONS,
)
world_options = _all(
    click.option("--set", "params", metavar="NAME=N", multiple=True, help="Override a parameter."),
    loading_options,
    click.option("--tolerance", metavar="N", help="How exact the exact values are, each for its own size: 1e-9."),
)
learn_options = _all(
    click.option(
        "--method",
        metavar="NAME",
        shell_complete=lambda context, option, begun: [name for name in METHODS if name.startswith(begun)],
        help=f"The update rule: {', '.join(METHODS)}; or your own class, as mine.py:Mine.",
    ),
    click.option("--with", "keywords", metavar="NAME=VALUE", multiple=True, help="A setting for your own class."),
    *(
        click.option(
            f"--{name}",
            metavar="N" if s.kinds == ("number",) else "VALUE",
            help=f"{s.meaning} Such as: {', '.join(s.examples)}.",
        )
        for name, s in SETTINGS.items()
    ),
)
learner_option = click.option("--learner", metavar="NAME", help="Use this of the file's learners, not its first.")
show_option = _all(
    click.option(
        "--show",
        metavar="SECTION,…",
        multiple=True,
        help=f"Print these whole: {', '.join(SECTIONS)}; or {QUESTION}, for the question with no answer.",
    ),
    click.option("--digits", metavar="N", type=click.IntRange(0, 15), help="Places after the point, in Q and V."),
    click.option("--no-caption", is_flag=True, help="Leave out the title, and how the table was made."),
    click.option("--normalise", "--normalize", is_flag=True, help="Scale Q and V so that the largest Q is 100."),
)


def output_options(formats: Sequence[str]) -> Callable[[Command], Command]:
    return _all(
        click.option("--format", type=click.Choice(formats, case_sensitive=False), help=f"Default: {formats[0]}."),
        click.option(
            "-o", "--output", metavar="FILE", type=click.Path(), help="Write here; the suffix picks the format."
        ),
    )


def assignments(option: str, texts: Iterable[str]) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    for name, sign, value in pairs:
        if not (sign and name.strip() and value.strip()):
            raise UsageError(f"`{option}` takes NAME=VALUE, not `{name}{sign}{value}`")
    return {name.strip(): value for name, _, value in pairs}


def overrides(given: Given) -> Overrides:
    params = assignments("--set", given.get("params", ()))
    common = options.overrides(params, given["discount"], given["start"], given["goal"])
    return common._replace(reading=reading.from_options(given), endless=given.get("endless", False))


def settings(given: Given) -> Given:
    """The keywords of `World.learn`."""
    found = {name: given[name] for name in SETTINGS if given[name] is not None}
    found |= assignments("--with", given["keywords"])
    if taken := found.keys() & _NOT_SETTINGS:
        raise UsageError(f"`--with` cannot set `{min(taken)}`, which is an argument of qldsl's own")
    return {name: own.plain(name, text) for name, text in found.items()} | {"method": method(given["method"])}


def method(text: str | None) -> str | type | None:
    """Only here does a text name code to run: the user typed it, where a page or a world could not have."""
    if text is None or not (":" in text or text.endswith(".py")):
        return text
    return own.load_class(text, tracked_files())


def shown(given: Given, has_verdict: bool = True) -> tuple[str, ...] | None:
    return options.sections(",".join(given["show"]), has_verdict) if given["show"] else None


def style(given: Given) -> Given:
    """The keywords of `Result.render`."""
    return {"digits": given["digits"], "caption": not given["no_caption"], "normalise": given["normalise"]}


def tracked_files(roots: list[Path] | None = None) -> Files:
    """A reader whose files the command remembers, in `context.meta[TRACKED]`, for `--watch`."""
    files = Files(roots)
    click.get_current_context().meta.setdefault(TRACKED, []).append(files)
    return files


def read_input(file: str, files: Files) -> tuple[bytes, Path]:
    """The bytes of a file or of standard input, and the path that messages give them."""
    if file != "-":
        return read_file(Path(file), files), Path(file)
    try:
        return read_bounded(sys.stdin.buffer), Path("<stdin>")
    except Unreadable as error:
        raise WorldError([Diagnostic("error", f"cannot read this input: {error}", "<stdin>")]) from None


def open_world(file: str, given: Given, files: Files) -> World:
    world = load_bytes(*read_input(file, files), overrides(given), files)
    if given["tolerance"] is not None:
        world.set_tolerance(given["tolerance"])
    return world


class Output:
    """Where a result goes, and in what format. Mistakes in either are found before the work, not after."""

    def __init__(self, given: Given, formats: Sequence[str]) -> None:
        self.path = Path(given["output"]) if given["output"] not in (None, "-") else None
        suffix = self.path.suffix[1:].lower() if self.path else ""
        self.format: str = given["format"] or _SUFFIXES.get(suffix, suffix) or formats[0]
        if self.format not in formats:
            raise UsageError(
                f"no format is called `{suffix}`; add `--format` with {listed(formats, most=20, joint='or')}"
            )
        if self.format in BINARY:
            from qldsl.render.typeset.images import converter

            converter()
            if not self.path and sys.stdout.isatty():
                raise UsageError(f"a terminal cannot show a {self.format.upper()}; add `-o picture.{self.format}`")
        if self.path:
            with self._reporting():
                if self.path.is_dir() or not self.path.parent.is_dir():
                    why = "it is a folder" if self.path.is_dir() else "there is no such folder"
                    raise UsageError(f"cannot write {self.path}: {why}")
                check_writable(self.path)

    def spare(self, inputs: Iterable[Path]) -> None:
        for path in inputs:
            if self.path and self.path.is_file() and path.exists() and self.path.samefile(path):
                raise UsageError(f"`-o {self.path}` would overwrite an input; choose another name")

    def write(self, result: str | bytes) -> None:
        data = result.encode("utf-8", "backslashreplace") if isinstance(result, str) else result
        with self._reporting():
            if self.path:
                write_file(self.path, data)
            else:
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            terminal.print_error(f"cannot write {self.path or 'the output'}: {reason(error)}")
            raise click.exceptions.Exit(terminal.WRONG) from None


def prepare(file: str, given: Given, formats: Sequence[str]) -> tuple[World, Output]:
    """The world, with its warnings printed, and where its result will go."""
    output, files = Output(given, formats), tracked_files()
    world = open_world(file, given, files)
    output.spare(files.read_paths)
    terminal.print_diagnostics(world.warnings)
    return world, output


def conclude(output: Output, text: str | bytes, interrupted: bool) -> None:
    """After Ctrl-C, a partial result is printed rather than put in place of a whole one."""
    if interrupted:
        if output.path and output.path.exists():
            terminal.print_note(f"{output.path} is left as it was")
            output.path = None
        terminal.print_note("stopped; this is the result so far")
    output.write(text)
    if interrupted:
        raise KeyboardInterrupt
