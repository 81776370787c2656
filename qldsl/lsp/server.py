"""The protocol's requests. The event loop only passes messages: all work on a text is done in threads."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from qldsl import __version__
from qldsl.compiler.resolve.symbols import Mention
from qldsl.lsp import checking, hover, rename
from qldsl.lsp.checking import Checked
from qldsl.lsp.client import APPLY_FIX, Client
from qldsl.lsp.completion import complete
from qldsl.lsp.document import Document
from qldsl.lsp.lifecycle import Lifecycle
from qldsl.lsp.outline import outline
from qldsl.lsp.wire import Wire
from qldsl.support.words import printable
from qldsl.syntax import statements as st

Handler = TypeVar("Handler", bound=Callable[..., Any])

_PATIENCE_SECONDS = 0.3
"""How long a check may take before the editor is told that it is still going on."""
_MAP_LOOK_SECONDS = 0.5
_Severity = types.DiagnosticSeverity
_log = logging.getLogger(__name__)


class Version:
    """A document as it stood after one change, and its check."""

    def __init__(self, uri: str, number: int | None, wire: Wire) -> None:
        self.uri, self.number, self.wire, self.document = uri, number, wire, wire.document
        self.is_stale = False
        self.checking: asyncio.Future[Checked]
        self.publishing: asyncio.Task[None]

    async def checked(self) -> Checked | None:
        """None if that is not known soon."""
        await asyncio.wait([self.checking], timeout=_PATIENCE_SECONDS)
        return self.checking.result() if self.checking.done() else None


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls applies an edit to the wrong line after a form feed or U+2028.
        super().__init__("qldsl", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Lifecycle)
        self.versions: dict[str, Version] = {}
        self.stopping = threading.Event()
        # Checks have threads of their own, so that requests never queue behind them.
        self.solvers = ThreadPoolExecutor(4, "solver")

    @property
    def client(self) -> Client:
        return Client(self.client_capabilities)

    def update(self, uri: str) -> None:
        """Check the file's present text, and call off the work on its last."""
        opened = self.workspace.get_text_document(uri)
        wire = Wire(Document(opened.source, Path(opened.path)), self.workspace.position_codec)
        earlier = self.retire(uri)
        version = self.versions[uri] = Version(uri, opened.version, wire)
        version.checking = asyncio.ensure_future(self._check(version, earlier.checking if earlier else None))
        version.publishing = asyncio.ensure_future(self._keep_published(version))

    def retire(self, uri: str) -> Version | None:
        version = self.versions.pop(uri, None)
        if version:
            version.is_stale = True
            version.publishing.cancel()
        return version

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], number: int | None = None) -> None:
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, number))

    def stop_work(self) -> None:
        self.stopping.set()
        self.solvers.shutdown(wait=False, cancel_futures=True)

    async def _check(self, version: Version, earlier: "asyncio.Future[Checked] | None") -> Checked:
        def called_off() -> bool:
            return version.is_stale or self.stopping.is_set()

        # One check a file at a time, so that fast typing cannot pile up large models.
        if earlier and not earlier.done():
            await asyncio.wait([earlier])
        del earlier
        if called_off():
            return Checked([])
        document = version.document
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.solvers, checking.check, document.source, document.path, called_off)

    async def _keep_published(self, version: Version) -> None:
        wire, uri = version.wire, version.uri
        try:
            if await version.checked() is None:  # the last text's marks must not linger meanwhile
                self.publish(uri, [wire.notice("still checking this world", _Severity.Hint)], version.number)
            checked = await asyncio.shield(version.checking)
            found = [wire.diagnostic(each) for each in checked.diagnostics]
        except Exception as error:
            _log.exception("checking %s failed", uri)
            message = f"qldsl failed while checking this world, which is a bug in qldsl: {error!r}"
            self.publish(uri, [wire.notice(message, _Severity.Error)], version.number)
            return
        if checked.is_over_budget:
            message = "this world is too large to check fully in the editor\nhint: run `qldsl check` on it"
            found.append(wire.notice(message, _Severity.Information))
        self.publish(uri, found, version.number)
        # Looking works in every editor, and not all of them report changes to other files.
        while checked.maps:
            await asyncio.sleep(_MAP_LOOK_SECONDS)
            if checked.maps_changed():
                self.update(uri)


server = Server()


def serve() -> int:
    """The exit status: 1 unless the editor asked for a shutdown first."""
    # A busy solver would otherwise hold each of a message's several thread switches for 5 ms.
    sys.setswitchinterval(0.001)
    try:
        server.start_io()
    finally:
        server.stop_work()
    return 0 if isinstance(server.protocol, Lifecycle) and server.protocol.has_ended else 1


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    def warm_up() -> None:
        checking.warm_up(server.stopping.is_set)
        if not server.stopping.is_set():
            loop.call_soon_threadsafe(server.window_log_message, ready)

    loop, ready = asyncio.get_running_loop(), types.LogMessageParams(types.MessageType.Info, "the solver is loaded")
    # The file that started the server is answered first.
    loop.call_later(_PATIENCE_SECONDS, server.solvers.submit, warm_up)


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    server.stopping.set()
    for uri in list(server.versions):
        server.retire(uri)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    server.update(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.retire(params.text_document.uri)
    server.publish(params.text_document.uri, [])


def _request(method: str, options: object = None) -> Callable[[Handler], Handler]:
    """Answer with `handler(version, params)`; in a thread, unless it is a coroutine."""

    def register(handler: Handler) -> Handler:
        async def answer(params: Any) -> Any:
            version = server.versions.get(params.text_document.uri)
            if version is None:
                return None
            try:
                if iscoroutinefunction(handler):
                    return await handler(version, params)
                return await asyncio.to_thread(handler, version, params)
            except rename.Refused as refusal:
                raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed.value) from None

        server.feature(method, options)(answer)
        return handler

    return register


@_request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _quick_fixes(version: Version, params: types.CodeActionParams) -> list[Any]:
    wire, checked = version.wire, await version.checked()
    actions = [
        types.CodeAction(
            title=printable(fix.title),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[shown],
            is_preferred=len(found.fixes) == 1,
            edit=types.WorkspaceEdit({version.uri: [wire.edit(version.document.span_of(fix), fix.text)]}),
        )
        for found in (checked.diagnostics if checked else [])
        if found.file == wire.source.name
        and params.range.start.line <= (shown := wire.diagnostic(found)).range.start.line <= params.range.end.line
        for fix in found.fixes
    ]
    return server.client.fixes(actions)


@server.command(APPLY_FIX)
def _apply_fix(edit: types.WorkspaceEdit) -> None:
    server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))


@_request(types.TEXT_DOCUMENT_COMPLETION)
def _completion(version: Version, params: types.CompletionParams) -> list[types.CompletionItem]:
    choices = complete(version.document, version.wire.offset(params.position))
    return server.client.completions(version.wire.completions(*choices))


@_request(types.TEXT_DOCUMENT_HOVER)
async def _hover(version: Version, params: types.HoverParams) -> types.Hover | None:
    subject = await asyncio.to_thread(hover.subject_at, version.document, version.wire.offset(params.position))
    if subject is None:
        return None
    checked = None if subject.places is None else await version.checked()
    text = await asyncio.to_thread(hover.with_values, subject, checked)
    return types.Hover(server.client.hover(text), version.wire.range(subject.span))


def _mention(version: Version, params: Any) -> Mention | None:
    return version.document.mention_at(version.wire.offset(params.position))


@_request(types.TEXT_DOCUMENT_DEFINITION)
def _definition(version: Version, params: types.DefinitionParams) -> types.Location | None:
    if mention := _mention(version, params):
        return version.wire.location(version.uri, mention.symbol.declaration)
    statement = version.document.statement_at(version.wire.offset(params.position))
    if (
        isinstance(statement, st.MapFile | st.Include)
        and version.wire.range(statement.span).start.line == params.position.line
    ):
        path, top = version.document.path.parent / statement.path.text, types.Position(0, 0)
        return types.Location(path.resolve().as_uri(), types.Range(top, top)) if os.path.isfile(path) else None
    return None


@_request(types.TEXT_DOCUMENT_REFERENCES)
def _references(version: Version, params: types.ReferenceParams) -> list[types.Location]:
    if not (mention := _mention(version, params)):
        return []
    spans = rename.references(mention.symbol, params.context.include_declaration)
    return [version.wire.location(version.uri, span) for span in spans]


@_request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(version: Version, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    mention = _mention(version, params)
    spans = rename.references(mention.symbol) if mention and mention.symbol.name not in (".", "#", " ") else []
    return [types.DocumentHighlight(version.wire.range(span)) for span in spans if span.source is version.wire.source]


@_request(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(version: Version, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    if not (mention := _mention(version, params)):
        return None
    rename.check_renamable(version.document, mention.symbol)
    return types.PrepareRenamePlaceholder(version.wire.range(mention.span), mention.symbol.name)


@_request(types.TEXT_DOCUMENT_RENAME)
def _rename(version: Version, params: types.RenameParams) -> types.WorkspaceEdit:
    if not (mention := _mention(version, params)):
        raise rename.Refused("There is no declared name here.")
    edits = rename.rename(version.document, mention.symbol, params.new_name)
    return types.WorkspaceEdit({version.uri: [version.wire.edit(*edit) for edit in edits]})


@_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(version: Version, params: types.DocumentSymbolParams) -> list[Any]:
    return server.client.outline(version.uri, list(map(version.wire.symbol, outline(version.document))))
