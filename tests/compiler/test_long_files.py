"""What only a long file or a large world reaches."""

import gc
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest

import qldsl
from qldsl.compiler.lower import closeness, columns, offers, outcomes
from qldsl.compiler.resolve import ways
from qldsl.support import progress
from tests.generator import generate, to_text
from tests.support import world

ARRAYS = (
    "first_pair", "first_outcome", "next_state", "chance", "reward", "ends", "pair_action", "state_place",
    "state_layer", "noise",
)  # fmt: skip


def arrays(text):
    try:
        model = qldsl.loads(text).model
    except qldsl.WorldError as error:
        return error.diagnostics[0].severity
    return {name: np.asarray(getattr(model, name)).tolist() for name in ARRAYS}


@pytest.mark.parametrize("first", range(0, 150, 50))
def test_a_world_made_in_small_parts_is_the_same(first, monkeypatch):
    texts = [to_text(generate(seed)) for seed in range(first, first + 50)]
    whole = list(map(arrays, texts))
    for module, name, size in [
        (outcomes, "SLAB", 100), (columns, "_PART", 7), (offers, "_CANDIDATES", 5), (offers, "_FEW", 1),
        (ways, "_CROWDED", 0), (ways, "_NARROW", 1),
    ]:  # fmt: skip
        monkeypatch.setattr(module, name, size)
    for text, expected in zip(texts, whole):
        assert arrays(text) == expected, text


def test_closeness_to_goals_in_many_rows_is_the_same(monkeypatch):
    text = "grid 9 x 7\ngoal (1, 1), (8, 2), (4, 6)\nreward -1 per closeness"
    expected = arrays(text)
    monkeypatch.setattr(closeness, "_SLOW", 0)
    assert arrays(text) == expected


def test_each_of_many_like_rewards_is_paid_and_blamed_on_its_own_line():
    lines = "".join(f"reward {n} / (k - {n}) leaving {n}; " for n in range(3, 9))
    loaded = world(f"rooms 3..8; var k = 1..1; {lines}reward 10 / (k - 0) leaving 3, 4; discount 0")
    assert loaded.model.reward.tolist() == pytest.approx([n / (1 - n) + 10 * (n < 5) for n in range(3, 9)])
    with pytest.raises(qldsl.WorldError, match="divides by zero") as error:
        world(f"rooms 3..8; var k = 6..6; {lines}discount 0")
    assert error.value.diagnostics[0].source_line == "reward 6 / (k - 6) leaving 6"


@pytest.mark.parametrize("is_enabled", [True, False])
@pytest.mark.parametrize("text", ["rooms a", "door a -> b"])
def test_the_collector_is_left_as_it_was(is_enabled, text):
    (gc.enable if is_enabled else gc.disable)()
    before = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    try:
        with pytest.raises(qldsl.WorldError) if "door" in text else nullcontext():
            qldsl.loads(text)
        assert (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()) == before
    finally:
        gc.enable()


def test_each_stage_says_how_far_it_has_come():
    done = {}

    @contextmanager
    def watcher(stage):
        yield
        done[stage.name] = stage.total and stage.done / stage.total

    with progress.watched_by(watcher):
        qldsl.loads("rooms 0..9000\n" + "".join(f"door {n} -> {n + 1}\n" for n in range(9000)))
    assert [done[name] for name in ("reading", "resolving", "compiling")] == pytest.approx([1, 1, 1], abs=0.1)
