"""`qldsl example`."""

import click
from click.shell_completion import CompletionItem

from qldsl.support.errors import UsageError
from qldsl.support.resources import bundled
from qldsl.support.words import did_you_mean


def _examples() -> dict[str, str]:
    return {
        path.stem: path.read_text(encoding="utf-8")
        for path in sorted(bundled("worlds").glob("*.world"), key=lambda p: p.stem)
    }


def _summary(text: str) -> str:
    return text.splitlines()[0].removeprefix("# ")


def _complete(context: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(name, help=_summary(text)) for name, text in _examples().items() if name.startswith(begun)]


@click.command()
@click.argument("name", required=False, shell_complete=_complete)
def example(name: str | None) -> None:
    """List the bundled worlds, or print one.

    \b
    Example:
      qldsl example house > house.world
    """
    examples = _examples()
    if name is None:
        column = max(map(len, examples))
        for stem, text in examples.items():
            click.echo(f"{stem:<{column}}  {_summary(text)}")
    elif text := examples.get(name.removesuffix(".world"), ""):
        click.echo(text, nl=False)
    else:
        raise UsageError(
            f"there is no example `{name}`{did_you_mean(name, examples) or '; `qldsl example` lists them'}"
        )
