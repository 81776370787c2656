"""`qldsl lsp`."""

import gc

import click

from qldsl.support.extras import require


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors pass this unasked.")
def lsp() -> None:
    """Serve an editor by the Language Server Protocol, over stdin and stdout.

    \b
    Example, as the command that an editor starts:
      qldsl lsp
    """
    require("pygls", "lsp", "`qldsl lsp`")
    from qldsl.lsp.server import serve

    gc.set_threshold(10_000)  # a short command puts collecting off, but here it would all fall on one keystroke
    raise click.exceptions.Exit(serve())
