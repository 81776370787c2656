"""Features fail in combination, so random mixtures of them are checked against a naive reference."""

import json

import pytest

import qldsl
from tests.generator import generate, to_text
from tests.reference import Reference

UNSOUND = ("no start can reach a goal", "with discount 1")


def agrees(seed):
    """False if the world is rightly refused, or the reference cannot settle it."""
    spec = generate(seed)
    reference = Reference(spec)
    try:
        world = qldsl.loads(to_text(spec))
    except qldsl.WorldError as error:
        [refusal] = error.diagnostics
        assert refusal.message.startswith(UNSOUND), refusal
        if "gains without end" in refusal.message:
            assert reference.q(1) is None or len(reference.sure_actions()) < len({s for s, _ in reference.steps()})
        return False
    found = json.loads(world.solve().render("json"))
    table = {reference.name(state): row for state, row in reference.table.items()}
    assert found["allowed"] == {state: list(row) for state, row in table.items()}
    for state, row in table.items():
        assert found["r"][state] == pytest.approx(
            {name: sum(p * r for p, _, r in steps) for name, steps in row.items()}
        )
    model = world.model
    if world.discount != reference.discount():  # ends that no start reaches do not count
        assert spec.discount is None and not world.optimum.survey.reaches_end[model.starts].any()
    if (q := reference.q(world.discount)) is None:
        return False
    for state, row in q.items():
        assert found["q"][state] == pytest.approx(row, abs=1e-6), state
    return True


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_states_actions_and_q_match(first):
    assert sum(agrees(seed) for seed in range(first, first + 50)) >= 20
