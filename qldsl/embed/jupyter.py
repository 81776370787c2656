"""The IPython extension: `%load_ext qldsl`, then `%%world`."""

import sys
from pathlib import Path
from typing import Any

from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand
from IPython.display import display
from traitlets import Float, List, Unicode

from qldsl.embed import figure, running
from qldsl.embed.fence import Fence, HostPage
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Source, WorldError
from qldsl.source.files import Files


def load_ipython_extension(shell: Any) -> None:
    shell.register_magics(WorldMagics)


class CellError(WorldError):
    """It stops the notebook as any exception does, and IPython prints these lines in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


@magics_class
class WorldMagics(Magics):
    roots = List(Unicode(), help="More folders that worlds may read from, beside the current one.").tag(config=True)
    budget = Float(1, help="Multiplies the work that one cell may take.").tag(config=True)

    @no_var_expand
    @line_cell_magic
    def world(self, line: str, cell: str = "") -> None:
        """Check a world, learn it, and draw the result.

        %%world show=policy,q from=hall as=house
        rooms hall, garden
        door hall -> garden
        goal garden reward 1

        The options are a fence's, and `as=NAME` keeps the World in a variable. For a file: %world file=house.world
        """
        document = HostPage(Source(f"{'%%' if cell else '%'}world {line}\n{cell}", "<cell>"), Path())
        fence = Fence(document, 1, line, document.lines[1:])
        outcome = running.run(fence, Files([Path(), *map(Path, self.roots)]), self.budget, _html_and_text, ("as",))
        if outcome.ready is None:
            raise CellError(outcome.diagnostics)
        if name := outcome.ready.options.get("as"):
            if not name.isidentifier():
                raise CellError([outcome.ready.options.error(fence, "as", f"`{name}` cannot name a Python variable")])
            self.shell.user_ns[name] = outcome.ready.world  # type: ignore[union-attr]
        for warning in outcome.diagnostics:
            print(warning, file=sys.stderr)
        html, text = outcome.shown
        if text:
            display({"text/html": f"<style>{figure.stylesheet()}</style>{html}", "text/plain": text}, raw=True)


def _html_and_text(ready: Ready) -> list[str]:
    if not ready.options.get("file"):
        ready.options.values.setdefault("source", False)  # the cell shows it already
    return [*figure.whole(ready), ready.text or ready.source or ""]
