"""Each export, read back by the tool that it is for."""

import csv
import io
import json
import re

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import load_npz

import qldsl
from tests.formats.samples import load, refusal, values
from tests.support import HOUSE, LIGHT, cli, gallery

NAMES = ["=SUM(A1)", '"; endmodule // <b>&', "salón\n\x1b[31m", "a-b", "a b"]


def awkward():
    return qldsl.from_transitions([(name, other, 1, other, -1) for name in NAMES[:-1] for other in NAMES])


def storm_values(world, folder):
    stormpy = pytest.importorskip("stormpy")
    text = world.export("prism")
    (folder / "model.prism").write_text(text)
    program = stormpy.parse_prism_program(str(folder / "model.prism"))
    query = next(line for line in text.splitlines() if "Rmin" in line).removeprefix("//")
    options = stormpy.BuilderOptions()
    options.set_build_state_valuations()
    options.set_build_all_labels()
    options.set_build_all_reward_models()
    model = stormpy.build_model(program, options=options)
    environment = stormpy.Environment()
    solver = environment.solver().min_max()
    solver.precision, solver.relative_termination_criterion = stormpy.Rational("1/1000000000000"), False
    costs = stormpy.model_checking(model, stormpy.parse_property(query, program), environment=environment)
    numbers = [json.loads(str(model.state_valuations.to_json(state)))["s"] for state in range(model.nr_states)]
    found = {number: -costs.get_value(state) for state, number in enumerate(numbers)}
    return np.array([found[state] for state in range(len(world.states))])


@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_storm_finds_our_values(tmp_path, path):
    world = qldsl.load(path)
    ours, theirs = world.solve().V, storm_values(world, tmp_path)
    assert theirs[~np.isnan(ours)] == pytest.approx(ours[~np.isnan(ours)], abs=1e-6)
    assert np.isinf(theirs[np.isnan(ours)]).all()


def test_storm_reads_any_names_and_discount(tmp_path):
    for world in (awkward(), gallery("house", discount=0), qldsl.loads("rooms a\ndoor a -> a reward 0")):
        assert storm_values(world, tmp_path) == pytest.approx(world.solve().V)


@pytest.mark.parametrize("name", ["house", "frozen-lake", "taxi"])
def test_npz_is_the_sparse_model(name):
    world = gallery(name)
    data, sparse = world.export("npz"), world.to_sparse()
    arrays = np.load(io.BytesIO(data))
    assert abs(load_npz(io.BytesIO(data)) - sparse.P).max() < 1e-15
    assert all(np.array_equal(arrays[key], getattr(sparse, key)) for key in ("R", "state", "action"))
    assert arrays["states"].tolist() == world.states and arrays["discount"] == world.discount


def test_graphml_is_the_state_graph():
    world = gallery("frozen-lake")
    read, own = nx.parse_graphml(world.export("graphml"), force_multigraph=True), world.to_networkx()
    assert all(re.fullmatch(r"[\w.:-]+", node, re.ASCII) for node in read)
    read = nx.relabel_nodes(read, dict(read.nodes(data="label")))
    assert list(read.edges(data=True)) == list(own.edges(data=True))
    assert read.nodes["(3,3)"] == own.nodes["(3,3)"] | {"label": "(3,3)", "x": 3, "y": 3}


@pytest.mark.parametrize("format", ["npz", "graphml"])
@pytest.mark.parametrize("path", LIGHT, ids=lambda path: path.stem)
def test_an_export_reads_back_and_imports(tmp_path, path, format):
    world = qldsl.load(path)
    again = load(tmp_path, "model", world.export(format))
    imported = qldsl.loads(cli("import", tmp_path / "model").stdout)
    assert again.actions == world.actions and np.allclose(again.solve().Q, world.solve().Q, equal_nan=True)
    for other in (again, imported):
        assert (other.states, other.ends, other.discount) == (world.states, world.ends, world.discount)
        assert sorted(other.starts) == sorted(world.starts) and (other.model.goals == world.model.goals).all()
        assert values(other) == pytest.approx(values(world), abs=1e-6)


def test_the_options_apply_to_an_export(tmp_path):
    world = load(tmp_path, "model", gallery("corners").export("graphml"), start=(0, 0), goal=(2, 0), discount=0.5)
    assert (world.starts, world.ends, world.solve().value("(0,0)")) == (["(0,0)"], ["(2,0)"], -1.5)


def test_any_graph_in_graphml(tmp_path):
    graph = nx.Graph()
    graph.add_weighted_edges_from([("a", "b", 2), ("b", "c", 0), ("a", "c", 4)])
    text = "\n".join(nx.generate_graphml(graph))
    assert values(load(tmp_path, "g.graphml", text, goal="a")) == {"a": 0, "b": -2, "c": -2}
    assert "not valid XML" in refusal(tmp_path, "g.graphml", text[:-20]).message
    swelling = '<!DOCTYPE graphml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n' + text
    assert "entities" in refusal(tmp_path, "g.graphml", swelling).message


@pytest.mark.parametrize(("name", "value"), [("indices", 99), ("indptr", 7), ("starts", -1), ("discount", 2)])
def test_an_npz_whose_arrays_disagree(tmp_path, name, value):
    arrays = dict(np.load(io.BytesIO(gallery("house").export("npz"))))
    np.savez(tmp_path / "model.npz", **arrays | {name: np.full_like(arrays[name], value)})
    assert f"`{name}` does not fit" in cli("solve", tmp_path / "model.npz", status=1).stderr


def test_names_stay_text():
    shown = [name.replace("\n\x1b", "\\n\\x1b") for name in NAMES]
    assert [label for _, label in nx.parse_graphml(awkward().export("graphml")).nodes(data="label")] == shown
    rows = list(csv.DictReader(io.StringIO(awkward().export("csv"))))
    assert {row["action"] for row in rows} == {row["next_state"] for row in rows} == {"'=SUM(A1)", *shown[1:]}


def test_the_command(tmp_path):
    assert cli("export", HOUSE, "--format", "csv").stdout.splitlines()[:2] == [
        "state,action,chance,next_state,reward",
        "0,4,1.0,4,0.0",
    ]
    cli("export", HOUSE, "-o", tmp_path / "house.npz", "--discount", "0.5")
    assert np.load(tmp_path / "house.npz")["discount"] == 0.5
    assert "prism, npz, csv or graphml" in cli("export", HOUSE, status=2).stderr
