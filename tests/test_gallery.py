import re

import pytest

import qldsl
from tests.support import GALLERY, cli

each_world = pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)


def without_learners(path):
    return qldsl.loads(re.sub(r"(?m)^learn[^{]*\{[^}]*\}", "", path.read_text(encoding="utf-8")))


@each_world
def test_says_what_it_teaches_and_its_claims_hold(path):
    text = path.read_text(encoding="utf-8")
    assert text.startswith("# ")
    assert "\nexpect " in text
    result = cli("check", path)
    assert result.stdout.endswith(": ok\n")
    assert not result.stderr


@each_world
def test_is_learned_with_no_settings(path):
    world = without_learners(path)
    for seed in (0, 1, 2):
        learned = world.learn(seed=seed)
        assert learned.verdict.optimal or learned.verdict.loss <= 0.01
        assert not learned.gave_up
        if not world.model.has_chance:
            assert learned.verdict.q_error < 1e-7


def test_no_seed_sticks_in_the_frozen_lakes_free_loop():
    world = without_learners(next(path for path in GALLERY if path.stem == "frozen-lake"))
    runs = [world.learn(seed=seed) for seed in range(60)]
    assert all(run.verdict.close for run in runs)
    assert any(run.run.restarts for run in runs)
