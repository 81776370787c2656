"""Changes to a world that must change its values only as they should."""

import random
from types import SimpleNamespace

import pytest

import qldsl
from tests.generator import to_statements, to_text
from tests.reference import valid_worlds

COUNT = 40
IN_ORDER = ("door", "action", "moves", "slip", "item", "var", "goal", "trap")


def values(text):
    world = qldsl.loads(text)
    found = dict(zip(world.states, world.optimum.table.values.tolist()))
    assert len(found) == world.model.n_states > 0
    return found


def alike(values):
    return pytest.approx(values, abs=1e-6, nan_ok=True)


def mapped(node, change):
    """The generator's data with `change` applied wherever it gives something."""
    if (changed := change(node)) is not None:
        return changed
    if isinstance(node, SimpleNamespace):
        return SimpleNamespace(**mapped(vars(node), change))
    if isinstance(node, dict):
        return {mapped(key, change): mapped(value, change) for key, value in node.items()}
    return type(node)(mapped(child, change) for child in node) if isinstance(node, list | tuple) else node


def test_renaming_rooms_variables_and_actions():
    names = {"hall": "zz", "café": "goal", "lamp": "horizon", "jump": "when", "wait": "let", "off": "stand-by"}
    for spec in valid_worlds(1000, COUNT, lambda spec: spec.rooms):
        renamed = mapped(spec, lambda node: names.get(node) if isinstance(node, str) else None)
        assert to_text(renamed) != to_text(spec)
        assert list(values(to_text(renamed)).values()) == alike(list(values(to_text(spec)).values()))


def test_reordering_independent_statements():
    for spec in valid_worlds(2000, COUNT):
        lines = to_statements(spec)
        ordered = iter([line for line in lines if line.startswith(IN_ORDER)])
        shuffled = [
            next(ordered) if line.startswith(IN_ORDER) else line
            for line in random.Random(spec.seed).sample(lines, len(lines))
        ]
        assert values("\n".join(shuffled)) == alike(values("\n".join(lines)))


def test_mirroring_the_map():
    def can_be_mirrored(spec):
        """Items at several places are numbered in reading order."""
        return spec.width and all(len(where) == 1 for _, where, _ in spec.items)

    for spec in valid_worlds(3000, COUNT, can_be_mirrored):

        def mirror(node, last=spec.width - 1):
            if isinstance(node, tuple) and [type(part) for part in node] == [int, int]:
                return last - node[0], node[1]
            if isinstance(node, str) and ("left" in node or "right" in node):
                return node.replace("left", "right") if "left" in node else node.replace("right", "left")
            return ("-", last, "x") if node == "x" else None

        before, after = values(to_text(spec)), values(to_text(mapped(spec, mirror)))
        for x in range(spec.width):
            after = {state.replace(f"({x},", f"[{spec.width - 1 - x},"): value for state, value in after.items()}
        assert {state.replace("[", "("): value for state, value in after.items()} == alike(before)


def test_a_parameter_is_its_number():
    for spec in valid_worlds(4000, COUNT):
        other = SimpleNamespace(**vars(spec) | {"params": spec.params | {"p": 0.5}})
        overridden = qldsl.loads(to_text(other), spec.params)
        assert overridden.optimum.table.values.tolist() == alike(list(values(to_text(spec)).values()))


def test_scaling_every_reward():
    for spec in valid_worlds(5000, COUNT, lambda spec: spec.per and "normal" not in to_text(spec)):
        scaled = values(to_text(spec, reward_factor=1e6))
        assert {state: value / 1e6 for state, value in scaled.items()} == alike(values(to_text(spec)))
