"""Writing a file so that nothing is lost."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path


def check_writable(path: Path) -> None:
    """Raises the OSError that writing would, as far as that can be told beforehand."""
    with suppress(FileNotFoundError):
        # Root may write anything, but whoever took the permission away meant it.
        if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "It is write-protected")


def write_file(path: Path, data: bytes) -> None:
    """The file is either whole and new, or as it was. It keeps its links, its owner and its permissions."""
    if (descriptor := _open_descriptor(path)) is not None:  # the shell has chosen whether to append
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
        return
    check_writable(path)
    before = path.stat() if path.exists() else None
    if before and not stat.S_ISREG(before.st_mode):
        path.write_bytes(data)
    elif before and before.st_nlink > 1:
        _overwrite(path, data)
    else:
        try:
            _replace(path.resolve(), data, before)
        except PermissionError:  # the folder is closed, or the file is someone else's
            if not before:
                raise
            _overwrite(path, data)


def _open_descriptor(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout stands for."""
    for _ in range(40):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _replace(path: Path, data: bytes, before: os.stat_result | None) -> None:
    draft = path.with_name(f".qldsl-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if before:
                if (draft.stat().st_uid, draft.stat().st_gid) != (before.st_uid, before.st_gid):
                    os.chown(draft, before.st_uid, before.st_gid)
                draft.chmod(stat.S_IMODE(before.st_mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _overwrite(path: Path, data: bytes) -> None:
    """In place. The file grows first, so that a full disk leaves it as it was."""
    size = path.stat().st_size
    try:
        with path.open("ab") as stream:
            stream.write(data[size:])
    except BaseException:
        os.truncate(path, size)
        raise
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
