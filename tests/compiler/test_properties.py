"""Changes to a world that must change its values only as they should."""

import copy
import json
import random

import pytest

import qldsl
from tests.generator import generate, to_text

SEEDS = range(1000, 1060)
IN_ORDER = ("door", "action", "moves", "slip", "item", "var")


def values(text):
    try:
        return json.loads(qldsl.loads(text).solve().render("json", "values"))["values"]
    except qldsl.WorldError:
        return {}


def mapped(node, change):
    """The generator's data with `change` applied wherever it gives something."""
    if (changed := change(node)) is not None:
        return changed
    if isinstance(node, dict):
        return {key: mapped(value, change) for key, value in node.items()}
    return type(node)(mapped(child, change) for child in node) if isinstance(node, list | tuple) else node


def variant(spec, change):
    other = copy.copy(spec)
    vars(other).update(mapped(vars(spec), change))
    return other


def test_renaming_rooms():
    for spec in map(generate, SEEDS):
        renamed = variant(
            spec, lambda node: {"hall": "zz", "café": "goal"}.get(node) if isinstance(node, str) else None
        )
        assert list(values(to_text(renamed)).values()) == list(values(to_text(spec)).values())


def test_reordering_independent_statements():
    for seed in SEEDS:
        lines = to_text(generate(seed)).splitlines()
        ordered = iter([line for line in lines if line.startswith(IN_ORDER)])
        shuffled = [
            next(ordered) if line.startswith(IN_ORDER) else line
            for line in random.Random(seed).sample(lines, len(lines))
        ]
        assert values("\n".join(shuffled)) == pytest.approx(values("\n".join(lines)), abs=1e-6)


def test_mirroring_the_map():
    for spec in map(generate, SEEDS):
        if any(len(where) > 1 for _, where, _ in spec.items):  # those are numbered in reading order
            continue

        def mirror(node, width=spec.width):
            if isinstance(node, tuple) and [type(part) for part in node] == [int, int]:
                return width - 1 - node[0], node[1]
            if isinstance(node, str) and ("left" in node or "right" in node):
                return node.replace("left", "right") if "left" in node else node.replace("right", "left")
            return None

        before, after = values(to_text(spec)), values(to_text(variant(spec, mirror)))
        for x in range(spec.width):
            after = {state.replace(f"({x},", f"[{spec.width - 1 - x},"): value for state, value in after.items()}
        assert {state.replace("[", "("): value for state, value in after.items()} == pytest.approx(before, abs=1e-6)


def test_scaling_every_reward():
    for spec in map(generate, SEEDS):
        spec.per = spec.per or (-1, "step")
        text = to_text(spec)
        scaled = values(text.replace("reward ", "reward 1e6 * "))
        assert {state: value and value / 1e6 for state, value in scaled.items()} == pytest.approx(
            values(text), abs=1e-6
        )
