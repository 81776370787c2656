"""Damaged files give a world or a diagnostic, and nothing else.

For a long run: python -m tests.formats.test_fuzz SAMPLE SECONDS
"""

import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

import numpy as np
import pytest

import qldsl
from qldsl.cli.rewriting import rewrite
from qldsl.compiler.compile import Overrides
from qldsl.formats.read.foreign import ForeignFile
from qldsl.source.files import Files
from tests.formats.samples import FILES, save

PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t ,;|\"'#.-+oSGEW@019:[]{}&*!\\\0\xff"),
    *(
        text.encode()
        for text in ("−", "é", "\u00a0", "\u2028", "\x0c", "²", "٣", "█", "\u20d7", "\ufeff", "İ", "\ufe0f")
    ),
    *(b"-1", b"1e999", b"nan", b"1,000", b"9" * 30, b"here", b"any", b"stay", b"\n\n", b",,,\n", b"map\n", b"o---o"),
]


def damaged(data, rng):
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        at, lines = rng.randrange(len(data) + 1), data.split(b"\n")
        line, piece = rng.randrange(len(lines)), rng.choice(PIECES)
        data = rng.choice(
            (
                data[:at] + piece + data[at:],
                data[:at] + piece + data[at + 1 :],
                data[:at] + data[at + rng.randint(1, 4) :],
                data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :],
                data[:at] if rng.random() < 0.5 else data[at:],
                data.replace(data[at : at + rng.randint(1, 3)] or b",", piece if rng.random() < 0.8 else b""),
                b"\n".join(lines[:line] + lines[line + 1 :]),
                b"\n".join([*lines[:line], rng.choice(lines), *lines[line:]]),
            )
        )[:5000]
    return data


def try_once(folder, name, seed):
    """Whether the damaged file was read. If so, its import must be the same world."""
    rng = random.Random(f"{name} {seed}")
    data = damaged(FILES[name], rng)
    path = save(folder, rng.choice((f"damaged-{name}", "damaged")), data)
    is_named = rng.random() < 0.25
    try:
        world = qldsl.load(save(folder, "outer.world", f'map "{path.name}"') if is_named else path)
    except qldsl.WorldError as error:
        assert str(error) and all(each.line >= 1 and each.column >= 1 for each in error.diagnostics)
        return False
    if not is_named and not ForeignFile(data, path, Files(), {}).is_world:  # damage can make a world
        again = qldsl.loads(rewrite(data, path, Overrides(), Files()))
        assert again.states == world.states
        assert np.array_equal(again.R, world.R, equal_nan=True)
    return True


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_are_read_or_refused(tmp_path, name):
    save(tmp_path, "floor.pgm", FILES["floor.pgm"])
    assert {try_once(tmp_path, name, seed) for seed in range(200)} == {True, False}


if __name__ == "__main__":
    name, deadline, seen, runs, read = sys.argv[1], time.monotonic() + float(sys.argv[2]), set(), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder), "floor.pgm", FILES["floor.pgm"])
        while time.monotonic() < deadline:
            try:
                read += try_once(Path(folder), name, runs)
            except Exception as error:
                if (kind := (type(error), traceback.extract_tb(error.__traceback__)[-1][:2])) not in seen:
                    seen.add(kind)
                    print(f"{name}, seed {runs}: {traceback.format_exc(-2)}", flush=True)
            runs += 1
    print(f"{name}: {runs:,} runs, {read:,} read, {len(seen)} kinds of finding")
