"""NumPy, Lark and networkx are enough, and the layers hold."""

import os
import subprocess
import sys

import grimp
import networkx as nx
import pytest

from tests.support import ROOT

SCRIPT = """
import _thread, sys, threading
if sys.argv[1] == "bare":
    for name in ("numba", "scipy", "platformdirs", "wcwidth", "click", "graphviz", "tqdm", "markdown_it"):
        sys.modules[name] = None
    def refuse(*arguments):
        raise RuntimeError("can't start new thread")
    threading._start_new_thread = threading._start_joinable_thread = _thread.start_new_thread = refuse
import qldsl
from qldsl.support import tiers
tiers.PATIENCE = 0  # as in a process that has lived long
texts = [
    "grid 40 x 40\\nstart (0, 0)\\ngoal (39, 39)\\nslip 0.2",
    "grid 9 x 9\\ngoal (8, 0..8)\\nreward 1 per closeness",
    "rooms 台所, 0..999\\ndoor 0..999 <-> 台所\\ngoal 7",
]
for world in [*map(qldsl.loads, texts), *(qldsl.load(f"worlds/{name}.world") for name in ("inventory", "taxi"))]:
    exact, batch = world.solve(), world.learn("batch-q")
    print(exact.render("text", "policy"), f"{exact.V.sum():.6g}", batch.verdict.close, world.check())
    print(world.learn("dyna-q", steps=300), f"{world.evaluate('random').V.sum():.6g}")
print(qldsl.compare(qldsl.load("worlds/house.world"), seeds=3))
"""


def printed(mode, **variables):
    command = [sys.executable, "-c", SCRIPT, mode]
    text = subprocess.check_output(command, cwd=ROOT, env=os.environ | variables, encoding="utf-8")
    return text.split()  # without wcwidth, wide letters are padded as narrow ones


@pytest.fixture(scope="module")
def usual():
    return printed("usual")


@pytest.mark.parametrize(
    ("mode", "variables"), [("bare", {}), ("usual", {"NUMBA_DISABLE_JIT": "1"})], ids=["bare", "no-jit"]
)
def test_the_answers_are_the_same(usual, mode, variables):
    assert printed(mode, **variables) == usual


def test_no_modules_import_each_other_in_a_circle():
    imports = grimp.build_graph("qldsl", exclude_type_checking_imports=True, cache_dir=None)
    graph = nx.DiGraph(
        (module, other) for module in imports.modules for other in imports.find_modules_directly_imported_by(module)
    )
    assert len(graph) > 100
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []
