import random
import subprocess
import sys

import pytest

from tests.lsp.editor import CURSOR, Editor, Refusal
from tests.support import GALLERY, HOUSE, WORLDS

SLOW = "grid 900 x 900; start (0, 0); goal (899, 8‸99); slip 0.3"


def test_diagnostics_follow_each_change_and_go_with_the_file(opened):
    file = opened("rooms hall, garden; door hall -> gardn; goal garden")
    [error] = file.diagnostics()
    assert (error["severity"], file.within(error["range"])) == (1, "gardn")
    assert "hint: did you mean `garden`?" in error["message"]
    file.type(file.text.replace("gardn", "garden"))
    assert file.diagnostics() == []
    file.type(file.text + "\nrooms attic")
    assert {each["severity"] for each in file.diagnostics()} == {2}
    file.close()
    assert file.published() == []


def test_the_gallery_is_clean(editor):
    for path in GALLERY:
        file = editor.open(path, path.read_text(encoding="utf-8"))
        assert [each for each in file.diagnostics() if each["severity"] != 2] == [], path
        file.close()


@pytest.mark.parametrize(
    ("wrong", "said", "mended"),
    [
        (HOUSE.read_text().replace("= 64", "= 50"), "is 64, not 50", "expect value at 2 = 64"),
        ("rooms a, b; door a - b; goal b", "`<->`", "door a <-> b"),
        ("grid 2 x 2; gamma 0.5", "is called `discount`", "discount 0.5"),
        ("map {; S.G; .X.; }", "the map has `X`", "}\nobstacle X"),
    ],
    ids=["false expect", "arrow", "gamma", "new line"],
)
def test_a_quick_fix_mends_the_world(opened, wrong, said, mended):
    file = opened(wrong)
    [error] = file.diagnostics()
    assert said in error["message"]
    fix = file.ask("codeAction", range=error["range"], context={"diagnostics": [error]})[0]
    file.type(file.after(fix["edit"]["changes"][file.uri]))
    assert mended in file.text
    assert file.diagnostics() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_columns_are_right_after_accents_emoji_and_odd_line_ends(encoding, tmp_path):
    editor = Editor(encoding)
    text = '\ufeffdoor "🚪🚪" <-> salo\u0301n, gardn # \f\u2028\r\nrooms "🚪🚪", salón, ‸garden\r\n'
    file = editor.open(tmp_path / "é 🚪.world", text)
    assert [file.within(each["range"]) for each in file.diagnostics()] == ["gardn"]
    assert file.within(file.at_cursor("hover")["range"]) == "garden"
    assert editor.quit() == 0


def test_saving_an_included_map_checks_the_world_again(opened, tmp_path):
    file = opened('map "maze.txt"; expect steps from ‸S = 2')
    assert "cannot read the map" in file.diagnostics()[0]["message"]
    for rows, expected in ((b"S..G", "is 3, not 2"), (b"S\xff.G\n", "maze.txt:1:2: this file is not UTF-8")):
        (tmp_path / "draft").write_bytes(rows)
        (tmp_path / "draft").replace(tmp_path / "maze.txt")
        assert expected in file.diagnostics()[0]["message"]


def test_requests_are_answered_and_stale_work_is_dropped_while_a_large_world_is_solved(opened, editor):
    large = opened(SLOW)
    assert "Still solving" in large.at_cursor("hover")["contents"]["value"]
    assert large.published()[0]["message"] == "still checking this world"
    assert large.ask("documentSymbol")[0]["name"] == "grid 900 x 900"
    large.type("grid 2 x 2\nfoo")
    assert "no statement `foo`" in large.diagnostics()[0]["message"]
    assert not [message for message in editor.received if message.get("params", {}).get("uri") == large.uri]


def test_a_world_past_the_budget_says_so_and_keeps_its_syntax_errors(opened):
    found = opened("grid 4400 x 4400; expect ?").diagnostics()
    assert [each["severity"] for each in found] == [1, 3]
    assert "qldsl check" in found[1]["message"]


@pytest.mark.parametrize("name", ["taxi", "house", "key-and-coins", "four-rooms"])
def test_no_half_typed_file_is_a_failure(opened, name):
    whole, draw, file = (WORLDS / f"{name}.world").read_text(encoding="utf-8"), random.Random(0), opened("")
    for _ in range(20):
        cut = draw.randrange(len(whole))
        file.type(whole[:cut] + CURSOR + draw.choice(["", whole[cut + draw.randrange(9) :]]))
        assert not [each for each in file.diagnostics() if "bug in qldsl" in each["message"]], file.text
        for method in ("hover", "completion", "definition", "documentHighlight"):
            file.at_cursor(method)
        assert isinstance(file.ask("documentSymbol"), list)
        try:
            file.at_cursor("rename", newName="z")
        except Refusal as refusal:
            assert "Error" not in str(refusal), file.text


def test_without_the_extra_the_command_names_it():
    script = "import sys; sys.modules['pygls'] = None; from qldsl.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, "lsp"], capture_output=True, text=True, timeout=180)
    assert result.returncode == 2
    assert 'pip install ".[lsp]"' in result.stderr
