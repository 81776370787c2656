"""Features fail in combination, so random mixtures of them are checked against a naive reference.

`python -m tests.compiler.test_against_reference FIRST LAST` runs those seeds.
"""

import math
import re
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import pytest

import qldsl
from tests.generator import generate, to_files, to_text
from tests.reference import EXITED, Reference

FAULT = re.compile(r", (when `.+` is taken )?at `|chance must be between|chances sum to|divides by zero$")


def load(spec, folder):
    if spec.seed % 4:
        return qldsl.loads(to_text(spec))
    (folder / "parts").mkdir(exist_ok=True)
    for name, text in to_files(spec).items():
        (folder / name).write_text(text, encoding="utf-8")
    return qldsl.load(folder / "main.world")


def merged(outcomes):
    """The chance of each next state and reward, and the mean variance of the reward's noise."""
    chances = Counter()
    for chance, after, reward, variance in outcomes:
        chances[after, round(reward + 1e-8 / 3, 6)] += chance
        chances["noise"] += chance * variance
    return dict(chances)


def compare(world, reference):
    model, name = world.model, reference.states.name
    states = world.states[: model.n_listed]
    states += [EXITED[bool(is_goal)] for is_goal in model.goals[model.n_listed :]]
    number = {state: index for index, state in enumerate(states)}
    assert len(number) == len(states)
    assert set(states) - set(EXITED.values()) == set(map(name, [*reference.rows, *reference.ends])) - set(
        EXITED.values()
    )
    for state in [*reference.rows, *reference.ends]:
        index = number[name(state)]
        assert (model.ends[index], model.goals[index]) == (state in reference.ends, reference.states.is_goal(state))
        assert index >= model.n_listed or model.lookup(name(state)) == index, name(state)
    starts = {states[start]: model.start_distribution[start] for start in model.starts}
    assert starts == pytest.approx({name(state): chance for state, chance in reference.starts.items()})

    pair_of = {}
    for state, row in reference.rows.items():
        pairs = model.pairs(number[name(state)])
        assert [model.pair_name(pair) for pair in pairs] == list(row), name(state)
        for pair, (action, step) in zip(pairs, row.items()):
            pair_of[state, action] = pair
            found = merged(
                (model.chance[at], states[model.next_state[at]], model.reward[at], noise**2)
                for at in model.outcomes(pair)
                for noise in [0 if model.noise is None else model.noise[at]]
            )
            wanted = merged((each.chance, name(each.after), each.reward, each.variance) for each in step)
            assert found.keys() == wanted.keys(), (name(state), action, found, wanted)
            assert all(abs(found[key] - wanted[key]) < 1e-9 for key in found), (name(state), action, found, wanted)
        if reference.w.policy:
            chances = world.compiled.policies["mine"][pairs.start : pairs.stop].tolist()
            assert chances == pytest.approx(list(reference.policy(state).values())), name(state)

    assert world.discount == reference.discount
    q = world.optimum.table.q
    for key, wanted in reference.q().items():
        found = q[pair_of[key]]
        assert not math.isfinite(found) if wanted is None else math.isclose(found, wanted, rel_tol=1e-6, abs_tol=1e-6)


def verdict(seed, folder):
    """Why both refuse this world, or `compared`."""
    spec = generate(seed)
    reference = Reference(spec)
    if reference.refusal is None:
        compare(load(spec, folder), reference)
        return "compared"
    with pytest.raises(qldsl.WorldError) as caught:
        load(spec, folder)
    for error in (each for each in caught.value.diagnostics if each.severity == "error"):
        assert FAULT.search(error.message) if reference.refusal == "fault" else reference.refusal in error.message, (
            error
        )
    return reference.refusal


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_states_actions_outcomes_starts_and_q_match(first, tmp_path):
    """Every seed has a verdict that both share. The counts keep the generator from drifting into refusals."""
    verdicts = Counter(verdict(seed, tmp_path) for seed in range(first, first + 100))
    assert verdicts["compared"] >= 55
    assert verdicts["fault"] >= 3


if __name__ == "__main__":
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(int(sys.argv[1]), int(sys.argv[2])):
            try:
                verdicts[verdict(seed, Path(scratch))] += 1
            except (Exception, pytest.fail.Exception) as error:
                verdicts["differ"] += 1
                line = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == __file__][-1]
                print(f"seed {seed}, line {line.lineno}: {type(error).__name__} {str(error)[:400]}", flush=True)
    print(dict(verdicts))
