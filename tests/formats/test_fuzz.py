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
from qldsl.api.loading import reading
from qldsl.cli.rewriting import rewrite
from qldsl.compiler.compile import Overrides
from qldsl.formats.read.foreign import ForeignFile
from qldsl.source.files import Files
from tests.formats.samples import FILES, save, saved, workbook
from tests.support import gallery

LEGEND, MAZE = {"legend": "0=floor,1=wall,2=start,3=goal,-1=trap"}, [[2, 0, 0], [1, -1, 0], [3, 0, 0]]
SAMPLES = {
    **{name: (content, {}) for name, content in FILES.items()},
    "maze.csv": (b"3,3\n2,0,0\n1,-1,0\n3,0,0\n", LEGEND),
    "pellet.lay": (b"%%%%%%%\n%P   .%\n% %%% %\n%%%%%%%\n", {"legend": "%=wall,P=start,.=goal"}),
    "rewards.txt": (b"0 0 0.5 5\n0 X 0 -1\nS 0 10 0\n", {"kind": "rewards", "legend": "X=wall,5=goal"}),
    "maze.json": (b'{"name": "m", "grid": [[2, 0, 0],\n [1, -1, 0],\n [3, 0, 0]]}', LEGEND),
    "matlab.txt": (b"R=[-inf, 0,-inf; % hall\n 0,-inf, 100;\n -inf, 0, 100];\n", {}),
    "edges.csv": (b"from,to,weight\n1,2,4\n2,3,1\n1,3,9\n", {}),
    "log.csv": (b"state,action,reward,next_state,done\na,go,-1,b,0\nb,go,5,a,1\nb,go,-1,c,0\na,go,-1,b,0\n", {}),
    "maze.npy": (saved(np.save, np.array(MAZE, np.int8)), LEGEND),
    "maze.xlsx": (workbook(MAZE), LEGEND),
    "model.npz": (gallery("recycling-robot").export("npz"), {}),
    "model.graphml": (gallery("recycling-robot").export("graphml").encode(), {}),
}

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
        )[:9000]
    return data


def rewards(world):
    model = world.model
    pairs = zip(model.pair_state.tolist(), model.pair_names(), model.expected_reward.tolist(), model.live)
    return {(state, action): reward for state, action, reward, is_live in pairs if is_live}


def try_once(folder, name, seed):
    """Whether the damaged file was read. If so, its import must be the same world."""
    rng = random.Random(f"{name} {seed}")
    content, keywords = SAMPLES[name]
    data = damaged(content, rng)
    path = save(folder, rng.choice((f"damaged-{name}", "damaged")), data)
    is_named = rng.random() < 0.25
    try:
        world = qldsl.load(save(folder, "outer.world", f'map "{path.name}"') if is_named else path, **keywords)
    except qldsl.WorldError as error:
        assert str(error) and all(each.line >= 1 and each.column >= 1 for each in error.diagnostics)
        return False
    if not is_named and not ForeignFile(data, path, Files(), {}).is_world:  # damage can make a world
        again = qldsl.loads(rewrite(data, path, Overrides(reading=reading(**keywords)), Files()))
        assert again.states == world.states and again.discount == world.discount
        assert rewards(again) == pytest.approx(rewards(world))
    return True


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_are_read_or_refused(tmp_path, name):
    save(tmp_path, "floor.pgm", FILES["floor.pgm"])
    assert {try_once(tmp_path, name, seed) for seed in range(120)} == {True, False}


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
