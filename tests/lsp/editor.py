"""Plays the editor to a real `qldsl lsp` process, in plain JSON."""

import itertools
import json
import queue
import re
import subprocess
import threading
import time

from tests.support import command_line

PATIENCE = 180
CURSOR = "‸"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


MODERN = {
    "hover": {"contentFormat": ["markdown", "plaintext"]},
    "completion": {
        "completionItem": {"documentationFormat": ["markdown"]},
        "completionItemKind": {"valueSet": list(range(1, 26))},
    },
    "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": {"valueSet": list(range(1, 27))}},
    "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "isPreferredSupport": True},
}


class Refusal(Exception):
    """The server answered a request with an error: its message and its code."""


class Editor:
    def __init__(self, encoding="utf-16", starts=True):
        self.process = subprocess.Popen(command_line("lsp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.codec, self.unit = _CODECS[encoding]
        self.received = []
        self._inbox, self._numbers = queue.Queue(), itertools.count(1)
        threading.Thread(target=self._listen, daemon=True).start()
        if starts:
            self.initialize(general={"positionEncodings": [encoding]}, textDocument=MODERN)

    def initialize(self, **capabilities):
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")

    def _listen(self):
        length = 0
        for line in self.process.stdout:
            if line.startswith(b"Content-Length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self._inbox.put(json.loads(self.process.stdout.read(length)))
        self.process.stdout.close()
        self._inbox.put(None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        number = next(self._numbers)
        self._send(id=number, method=method, params=params or None)
        answer = self.take(lambda message: message.get("id") == number)
        if "error" in answer:
            raise Refusal(f"{answer['error']['message']} ({answer['error']['code']})")
        return answer["result"]

    def take(self, is_wanted):
        """The first message, past or to come, that is wanted."""
        index = 0
        while True:
            if index == len(self.received):
                self.received.append(self._inbox.get(timeout=PATIENCE))
            assert self.received[index] is not None, "the server has died"
            if is_wanted(self.received[index]):
                return self.received.pop(index)
            index += 1

    def open(self, path, text):
        return Buffer(self, path, text)

    def quit(self):
        self.request("shutdown")
        return self.exit()

    def exit(self):
        self._send(method="exit")
        self.process.stdin.close()
        return self.process.wait(PATIENCE)


class Buffer:
    """An open file. A ‸ in its text is the cursor."""

    def __init__(self, editor, path, text):
        self.editor, self.uri, self.version = editor, path.as_uri(), 0
        self._set(text)
        opened = {"uri": self.uri, "languageId": "world", "version": self.version, "text": self.text}
        editor.notify("textDocument/didOpen", textDocument=opened)

    def _set(self, text):
        self.text, self.version = text.replace(CURSOR, ""), self.version + 1
        *lines, last = re.split("\r\n|\r|\n", text.partition(CURSOR)[0])
        self.cursor = {"line": len(lines), "character": len(last.encode(self.editor.codec)) // self.editor.unit}

    def type(self, text):
        self._set(text)
        changed = {"uri": self.uri, "version": self.version}
        self.editor.notify("textDocument/didChange", textDocument=changed, contentChanges=[{"text": self.text}])

    def close(self):
        self.editor.notify("textDocument/didClose", textDocument={"uri": self.uri})
        self.version = None

    def published(self):
        """The next diagnostics for the present text."""
        wanted = self.uri, self.version
        message = self.editor.take(
            lambda m: "params" in m and (m["params"].get("uri"), m["params"].get("version")) == wanted
        )
        return message["params"]["diagnostics"]

    def diagnostics(self):
        """Those of the finished check."""
        while (found := self.published()) and found[0]["message"].startswith("still checking"):
            pass
        return found

    def ask(self, method, **params):
        return self.editor.request(f"textDocument/{method}", textDocument={"uri": self.uri}, **params)

    def at_cursor(self, method, **params):
        return self.ask(method, position=self.cursor, **params)

    def hover(self):
        """Its text, once the world is solved."""
        deadline = time.monotonic() + PATIENCE
        while (hover := self.at_cursor("hover")) and "Still solving" in hover["contents"]["value"]:
            assert time.monotonic() < deadline
        return hover and hover["contents"]["value"]

    def _offset(self, position):
        start = [0, *(found.end() for found in re.finditer("\r\n|\r|\n", self.text))][position["line"]]
        before = self.text[start:].encode(self.editor.codec)[: position["character"] * self.editor.unit]
        return start + len(before.decode(self.editor.codec))

    def within(self, range):
        return self.text[self._offset(range["start"]) : self._offset(range["end"])]

    def after(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: -self._offset(edit["range"]["start"])):
            start, end = (self._offset(edit["range"][side]) for side in ("start", "end"))
            text = text[:start] + edit["newText"] + text[end:]
        return text
