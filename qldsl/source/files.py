"""Reading files, within limits."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from qldsl.source.diagnostics import Diagnostic, Source, WorldError
from qldsl.support import limits


class Unreadable(Exception):
    """A file that a world names cannot be read. The message says why, and quotes none of it."""


class Files:
    """Reads the files that a world names. With `roots`, only those under one of them, links resolved."""

    def __init__(self, roots: list[Path] | None = None) -> None:
        self.roots = roots and [root.resolve() for root in roots]
        self.read_paths: list[Path] = []
        """Every file that was asked for and allowed, whether or not it exists: a build's dependencies."""

    def allows(self, path: Path) -> bool:
        return self.roots is None or any(map(Path(os.path.realpath(path)).is_relative_to, self.roots))

    def read(self, path: Path) -> bytes:
        try:
            if not self.allows(real := path.resolve()):
                raise Unreadable("it is outside the folder that this page may read from")
            self.read_paths.append(real)
            if not stat.S_ISREG(real.stat().st_mode):  # a device or a pipe might never end
                raise Unreadable("it is not an ordinary file")
            with real.open("rb") as stream:
                return read_bounded(stream)
        except (OSError, ValueError, RuntimeError) as error:
            raise Unreadable(reason(error)) from None


def reason(error: Exception) -> str:
    text = error.strerror if isinstance(error, OSError) and error.strerror else "it is not a usable path"
    return text[0].lower() + text[1:]


def read_bounded(stream: BinaryIO) -> bytes:
    data = stream.read(limits.TEXT_BYTES + 1)
    if len(data) > limits.TEXT_BYTES:
        size = stream.seek(0, os.SEEK_END) if stream.seekable() else 0
        amount = f"{size:,}" if size > limits.TEXT_BYTES else f"over {limits.TEXT_BYTES:,}"
        raise Unreadable(f"it has {amount} bytes, past the limit of {limits.TEXT_BYTES // 10**6} MB")
    return data


def decode(data: bytes, name: str) -> Source:
    """UTF-8, with or without a byte-order mark."""
    wrong = data.find(b"\0")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        undecodable = error.start + len(data) - len(error.object)
        wrong = undecodable if wrong < 0 else min(wrong, undecodable)
    if wrong < 0:
        return Source(text, name)
    before = Source(data[:wrong].decode("utf-8-sig"))
    line, column = before.position(len(before.text))
    hint = "save it as plain text with the encoding UTF-8, which most editors offer under Save As"
    raise WorldError([Diagnostic("error", "this file is not UTF-8 text", name, line, column, column, hint=hint)])
