"""The Sphinx extension: `"qldsl"` in `extensions` gives a `world` directive, and under MyST the plain fence."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from qldsl import __version__
from qldsl.embed import documents, figure, links, markdown, rest, results, running, sphinx_output
from qldsl.embed.fence import LANGUAGE, Fence, HostPage
from qldsl.embed.ready import Ready
from qldsl.source.diagnostics import Diagnostic, Source, WorldError
from qldsl.source.files import Files

_log = logging.getLogger("qldsl")


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("qldsl_roots", [], "env", types=[list, tuple])
    app.add_config_value("qldsl_budget", 1.0, "env", types=[int, float])
    app.add_config_value("qldsl_answers", True, "env", types=[bool])
    app.add_config_value("qldsl_playground", "", "env", types=[str])
    app.add_directive(LANGUAGE, WorldDirective)
    app.add_css_file(figure.STYLESHEET.name)
    app.connect("config-inited", _configure)
    app.connect("source-read", lambda app, name, texts: _prepare_page(Path(app.env.doc2path(name)), texts))
    app.connect("include-read", lambda app, path, name, texts: _prepare_page(path, texts))
    app.connect("env-get-outdated", _outdated)
    app.connect("env-purge-doc", _purge)
    app.connect("env-merge-info", _merge)
    app.connect("env-updated", _report)
    app.connect("builder-inited", sphinx_output.prepare)
    app.add_post_transform(sphinx_output.ForEachBuilder)
    return {"version": __version__, "parallel_read_safe": True, "parallel_write_safe": True}


def _configure(app: Sphinx, config: Config) -> None:
    if not (isinstance(config.qldsl_budget, int | float) and config.qldsl_budget > 0):
        raise ConfigError(f"`qldsl_budget` must be a number above 0, not {config.qldsl_budget!r}")
    if isinstance(config.qldsl_roots, str):  # each of its letters would be a folder, and `/` among them
        raise ConfigError(f"`qldsl_roots` must be a list, such as [{config.qldsl_roots!r}]")
    if fault := links.address_fault(config.qldsl_playground):
        raise ConfigError(f"`qldsl_playground` {fault}")
    config.qldsl_roots = [str(Path(app.confdir, root)) for root in config.qldsl_roots]
    config.html_static_path = [str(figure.STYLESHEET.parent), *config.html_static_path]
    if not config.qldsl_answers:  # the pages' sources would give them away
        config.html_copy_source = False
    if "myst_fence_as_directive" in config:
        config.myst_fence_as_directive = {*config.myst_fence_as_directive, LANGUAGE}


def _prepare_page(path: Path, texts: list[str]) -> None:
    if path.suffix.lower() in documents.MARKDOWN and markdown.may_hold_worlds(texts[0]):
        with suppress(WorldError):  # too deep for us, and for MyST
            page = results.without_blocks(HostPage(Source(texts[0], str(path)), path.parent))
            texts[0] = markdown.with_plain_names(page)


def _faults(env: BuildEnvironment) -> dict[str, list[Diagnostic]]:
    """Each page's diagnostics. They are saved with the environment, and such a page is read again by every build."""
    return vars(env).setdefault("qldsl_faults", {})


def _without_latex(env: BuildEnvironment) -> set[str]:
    """The pages whose worlds were run for another builder, which needs no LaTeX tables."""
    return vars(env).setdefault("qldsl_without_latex", set())


def _outdated(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    lacking = _without_latex(env) if sphinx_output.is_latex(env) else set()
    return list((_faults(env).keys() | lacking) & env.found_docs)


def _purge(app: Sphinx, env: BuildEnvironment, name: str) -> None:
    _faults(env).pop(name, None)
    _without_latex(env).discard(name)


def _merge(app: Sphinx, env: BuildEnvironment, names: set[str], other: BuildEnvironment) -> None:
    _faults(env).update({name: found for name, found in _faults(other).items() if name in names})
    _without_latex(env).update(_without_latex(other) & set(names))


def _report(app: Sphinx, env: BuildEnvironment) -> None:
    for name in sorted(_faults(env)):
        for each in _faults(env)[name]:
            place = f"{each.file}:{each.line}:{each.column}"
            text = str(each).partition(f": {each.severity}: ")[2]
            (_log.error if each.severity == "error" else _log.warning)("%s", text, location=place, type="qldsl")
            if each.severity == "error":  # raising would print a traceback, and logging alone fails nothing
                app.statuscode = 1


class WorldDirective(SphinxDirective):
    """It declares no options, so that both ways to write them reach the one reader that every tool shares."""

    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        config = self.config
        files = Files([Path(self.env.srcdir), *map(Path, config.qldsl_roots)])
        forms = partial(sphinx_output.forms, with_latex=(is_latex := sphinx_output.is_latex(self.env)))
        outcome = running.run(self._fence(), files, config.qldsl_budget, forms, answers=config.qldsl_answers)
        if not is_latex:
            _without_latex(self.env).add(self.env.docname)
        for path in files.read_paths:
            self.env.note_dependency(str(path))
        if outcome.diagnostics:
            _faults(self.env).setdefault(self.env.docname, []).extend(outcome.diagnostics)
        return [_as_nodes(outcome.ready, outcome.shown, config.qldsl_playground)] if outcome.ready else []

    def _fence(self) -> Fence:
        name, line = self.get_source_info()
        originals = self._originals(name or str(self.env.doc2path(self.env.docname)))
        if isinstance(self.state, RSTState):
            return rest.as_fence(originals.document, line or self.lineno, self.block_text)
        body = [""] * max(self.content_offset, 0) + list(self.content)
        return originals.of(Fence(originals.document, self.lineno, " ".join(self.arguments), body))

    def _originals(self, name: str) -> markdown.Originals:
        known: Any = self.env.temp_data.setdefault("qldsl_documents", {})
        if name not in known:
            path = documents.short(name)
            try:
                document = documents.as_document(documents.read_bytes(path, Files()), path)
            except WorldError:  # a docstring, or other text that is no file's
                document = HostPage(Source("", name), Path(self.env.doc2path(self.env.docname)).parent)
            known[name] = markdown.Originals(document)
        return known[name]


def _as_nodes(ready: Ready, forms: list[str], playground: str) -> nodes.container:
    box = nodes.container(classes=["qldsl-world"])
    if title := ready.options.get("title"):
        box += nodes.paragraph("", "", nodes.literal(title, title), classes=["qldsl-title"])
    if source := ready.source:
        first = ready.options.get("linenums")
        marks = {"hl_lines": ready.marked_lines, "linenostart": 1 if first is None else first}
        box += nodes.literal_block(source, source, language=LANGUAGE, linenos=first is not None, highlight_args=marks)
    if address := links.to(playground, ready):
        box += sphinx_output.WorldLink(address=address)
    if any(forms):
        box += sphinx_output.WorldResult(forms=forms)
    return box
