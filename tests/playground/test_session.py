"""The editor's answers, the visitor's files, and strangers' text."""

import json
from base64 import b64encode

import pytest

from tests.embed.documents import SECRET
from tests.playground.asking import Asker, Refused, example, page


def units(text, part):
    return text.encode("utf-16-le")[2 * part["from"] : 2 * part["to"]].decode("utf-16-le")


def files(**given):
    return {name.replace("_", "."): b64encode(data).decode() for name, data in given.items()}


def test_positions_are_the_editors_after_wide_characters():
    text, asker = 'rooms "😀😀", hall\ndoor "😀😀" -> hal\n', Asker()
    [problem] = asker.open(page(text))["problems"]
    assert units(text, problem) == units(text, problem["fixes"][0]) == "hal" and problem["fixes"][0]["insert"] == "hall"
    colours = [(units(text, {"from": a, "to": b}), kind) for a, b, kind in asker("colours", page=page(text))]
    assert colours[3:5] == [("door", "k"), ('"😀😀"', "s2")]
    found = asker("complete", page=page(text), at=problem["to"])
    assert units(text, found) == "hal" and "hall" in [each["label"] for each in found["options"]]


def test_a_false_claim_is_a_warning_and_an_error_keeps_the_last_world():
    asker, text = Asker(), example("house")["text"]
    assert {each["severity"] for each in asker.open(page(text.replace("0.8", "0.5")))["problems"]} == {"warning"}
    assert "sliders" not in asker("check", page=page("rooms"))
    assert "discount 0.5" in asker.show()["summary"]


def test_markup_stays_text():
    name = '"<img src=x onerror=alert(1)>[a](b)`"'
    text, asker = f"world {name}\nrooms {name}, b\ndoor {name} -> b\ngoal b reward 1\n", Asker()
    asker.open(page(text))
    hover = asker("hover", page=page(text), at=text.index("rooms") + 9)["html"]
    frame = asker("step")
    for html in (hover, frame["table"], frame["picture"]["svg"]):
        assert "&lt;img" in html and "<img" not in html and "<a" not in html


@pytest.mark.parametrize("line", ['include "{}"', 'map "{}"', 'grid 2 x 2\nlearn sarsa {{\ninitial "{}"\n}}'])
def test_no_file_on_the_disk_is_read(line, tmp_path):
    (secret := tmp_path / "secret.world").write_text(f"rooms {SECRET}")
    asker = Asker()
    said = json.dumps(asker.open(page(line.format(secret.as_posix()))))
    if "initial" in line:
        with pytest.raises(Refused) as refusal:
            asker("step")
        said = str(refusal.value)
    assert "only the gallery and the files that you open" in said and "hunter2" not in said


def test_a_method_is_only_ever_a_name():
    asker = Asker()
    asker.open(example("house"))
    with pytest.raises(Refused, match="there is no method"):
        asker.show({"method": "mine.py:Mine"})


@pytest.mark.parametrize("text", ["grid 4000 x 4000", "#" * 200_001])
def test_too_much_work_names_the_command_line(text):
    with pytest.raises(Refused, match=r"`qldsl solve mine\.world`"):
        Asker().open(page(text))


def test_a_world_with_too_many_rooms_to_draw_still_has_its_table():
    asker = Asker()
    asker.open(page("rooms 0..300\ndoor 0..299 -> 300\ngoal 300"))
    for frame in (asker.show(), asker("step")):
        assert "past the limit" in frame["picture"]["absence"] and "of 301 states" in frame["table"]


def test_opening_files():
    asker = Asker()
    assert (
        asker("open", files=files(a_txt=b"\xef\xbb\xbfgrid 2 x 2\r\ngoal (1, 1)\r\n"))["text"]
        == "grid 2 x 2\ngoal (1, 1)\n"
    )
    both = asker("open", files=files(a_world=b"rooms x\n", b_world=b'include "a.world"\n'))
    assert both["name"] == "b.world" and "sliders" in asker.open(both)
    assert "sliders" in asker.open(asker("open", files=files(maze_txt=b"S.#\n..G\n")))
    with pytest.raises(Refused, match="not UTF-8"):
        asker("open", files=files(a_world="grid 2 x 2".encode("utf-16")))


def test_a_file_that_the_world_lacks_joins_it():
    asker, text = Asker(), 'include "../plans/a.world"'
    assert asker.open(page(text))["problems"]
    found = asker("open", files=files(a_world=b"rooms x, y\ndoor x -> z\n"))
    [problem] = asker.open(page(text, files=found["files"]))["problems"]
    assert "text" not in found and problem["message"].startswith("in ../plans/a.world, line 2")
