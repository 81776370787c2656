import pytest
from markdown_it import MarkdownIt

from tests.support import HOUSE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("grid 2 x 2; Sl‸ip 0.1", "**slip**: The chance that a move goes astray."),
        ("reward -1 p‸er", "**per**: The plain reward"),
        ("learn sarsa { ra‸te 1 }", "**rate**: The weight of the new estimate"),
        ("learn sar‸sa", "**sarsa**"),
        ("rooms goal; door goal -> go‸al", "Room `goal`"),
        (HOUSE.read_text().replace("door 3", "door ‸3"), "Room `3`\n\nValue **80**, best `1` or `4`"),
        ("map {;   S . .; ;   . ‸. G; }", "Cell `(1,1)`\n\nValue **-1**, best `right`"),
        ("map {; S‸..; ..G; }; origin bottom-left (1, 1)", "Cell `(2,2)`\n\nValue **-2**, best `right` or `down`"),
        ('map {;   S  G;    ‸ #; }; floor " "', "Cell `(1,1)`\n\nValue **-3**, best `up`"),
        ("map {; S.G; .‸#.; }", "Cell `(1,1)`: an obstacle"),
        ("map {; 🌲‸.G; }; floor 🌲; start (0, 0)".replace("floor 🌲", 'floor "🌲"'), "Cell `(1,0)`\n\nValue **-1**"),
        ("map {; S.G; .‸C.; }; portal C -> S", "Cell `(1,1)`, drawn `C`\n\nA portal to `(0,0)`."),
        ("map {; S‸.G; }; door ?", "Cell `(1,0)`\n\nValues appear once the errors are mended."),
        ("map {; k‸SG; }; item key at k; goal G needs key", "- `(1,0) with key`: value **-1**, best `right`"),
        ("param n = 3; grid n x 1; goal (n - 1,‸ 0)", "Cell `(2,0)`\n\nA goal, which ends the episode"),
        ("param p = 1/4; discount ‸p", "Parameter `p` = 0.25"),
    ],
    ids=lambda text: text[:30],
)
def test_hover(opened, text, expected):
    assert expected in opened(text).hover()


@pytest.mark.parametrize("text", ["# a ‸door", "map {; S ‸  G; }"])
def test_comments_and_layout_mean_nothing(opened, text):
    assert opened(text).hover() is None


def test_names_stay_text(opened):
    name = "`` <img src=x> [a](b) **c**`"
    hover = opened(f'rooms "{name}", b; door "‸{name}" -> "{name}", b; goal b reward -1; reward 1 per step').hover()
    page = MarkdownIt().render(hover)
    assert page.count("&lt;img src=x&gt; [a](b) **c**`") == 2
    assert "<img" not in page and "<a " not in page


def test_a_position_just_past_the_last_line_is_the_end_of_the_text(opened):
    hover = opened("rooms a, b; door a -> b; goal b").ask("hover", position={"line": 3, "character": 0})
    assert "Room `b`" in hover["contents"]["value"]
