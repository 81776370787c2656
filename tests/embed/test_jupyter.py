"""A real kernel."""

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.embed.documents import FALSE, GOOD, SECRET, write

CELLS = {
    "load": "%load_ext qldsl",
    "good": f"%%world as=house show=policy,q\n{GOOD}",
    "variable": "print(house.states)",
    "result": "house.solve()",
    "file": "%world file=a.world",
    "false": f"%%world\n{FALSE}",
    "outside": "%world file=../secret",
    "config": "%config WorldMagics.budget = 1e-6\n%world file=a.world",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebook") / "inner"
    write(folder, {"a.world": GOOD, "../secret": SECRET})
    notebook = new_notebook(cells=list(map(new_code_cell, CELLS.values())))
    NotebookClient(notebook, timeout=300, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells)}


@pytest.mark.parametrize("name", ["good", "result", "file"])
def test_a_result_is_a_picture_whose_names_stay_text(name, outputs):
    [output] = outputs[name]
    shown = output.data.get("text/html") or output.data["image/svg+xml"]
    assert "<svg" in shown and "&lt;b&gt;hall" in shown and "<b>hall" not in shown


def test_the_world_can_be_kept(outputs):
    assert outputs["variable"][0].text == "['<b>hall', 'garden']\n"


def test_a_false_claim_fails_the_cell_with_no_traceback(outputs):
    [error] = outputs["false"]
    assert error.output_type == "error"
    assert error.traceback[0].startswith("<cell>:5:29: error") and len(error.traceback) <= 4


def test_a_cell_is_confined_and_has_a_budget(outputs):
    assert "outside the folder" in outputs["outside"][0].evalue and "hunter2" not in str(outputs["outside"])
    assert "budget" in outputs["config"][0].evalue
