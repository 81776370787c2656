"""When a request may be made, which pygls leaves open."""

from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol


class Lifecycle(LanguageServerProtocol):
    has_begun = has_ended = False

    def handle_message(self, message: Any) -> None:
        method, codes = getattr(message, "method", None), types.ErrorCodes
        if method in (None, types.EXIT):
            super().handle_message(message)
        elif self.has_ended:
            self._refuse(message, codes.InvalidRequest, "the server has been shut down")
        elif self.has_begun and method == types.INITIALIZE:
            self._refuse(message, codes.InvalidRequest, "the server is initialized already")
        elif not self.has_begun and method != types.INITIALIZE:
            self._refuse(message, codes.ServerNotInitialized, "`initialize` must come first")
        else:
            self.has_begun, self.has_ended = True, method == types.SHUTDOWN
            super().handle_message(message)

    def _refuse(self, message: Any, code: types.ErrorCodes, why: str) -> None:
        """A notification is dropped."""
        if hasattr(message, "id"):
            self._send_response(message.id, error=types.ResponseError(code.value, why))
