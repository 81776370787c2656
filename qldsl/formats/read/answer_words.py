"""Actions as people write them: names in any case, arrows, compass points, initials, and several for a tie."""

import re
from collections.abc import Iterable

from qldsl.model.layout import MOVES
from qldsl.support.words import normal

_ARROWS = ("↑^⬆▲⇧⇑🡑", "↗⬈", "→>➡⮕▶►⇨⇒🡒", "↘⬊", "↓v⬇▼⇩⇓🡓", "↙⬋", "←<⬅◀◄⇦⇐🡐", "↖⬉", "•")
ALPHABETS = (
    {arrow: move for move, arrows in zip(MOVES, _ARROWS) for arrow in arrows},
    dict(zip("nesw", MOVES[::2])),
    dict(zip("urdl", MOVES[::2])),
)
"""A tie is a run of one alphabet's characters."""
WORDS = {
    word: move
    for words in (MOVES, ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"])
    for spelt, move in zip(words, MOVES)
    for word in (spelt, spelt.replace("-", ""))
} | {"->": "right", "<-": "left", "-->": "right", "<--": "left"}
_DIAGONALS = dict(zip(["ne", "se", "sw", "nw", "ur", "dr", "dl", "ul"], MOVES[1::2] * 2))
_TIES = re.compile(r"\(tied:(.*)\)$"), re.compile(r"[,;/|&+](?![^()]*\))| or | and "), re.compile(r" (?![^()]*\))")


def spellings(actions: Iterable[str]) -> dict[str, str]:
    """Each way to write one of these actions, and its name."""
    names = list(actions)
    families = [re.fullmatch(r"(.+)\((-?\d+)\)", name) for name in names]
    indices = {found[2]: found[0] for found in families if found}
    found = {word: move for word, move in (WORDS | _DIAGONALS).items() if move in names}
    found |= indices if len({each[1] for each in families if each}) == 1 else {}
    return found | {name.casefold(): name for name in names} | {name: name for name in names}


def meant(text: str, known: dict[str, str], depth: int = 0) -> list[str]:
    """The actions that a text stands for, by the `spellings` given. What is none of them is left as it is."""
    text = text if text in known else normal(text).strip()
    for form in (text, text.replace(" ", ""), text.casefold()):
        if form in known:
            return [known[form]]
    for alphabet in ALPHABETS:
        moves = [alphabet.get(character, "") for character in text.casefold()]
        if moves and all(move in known for move in moves) and len(set(moves)) == len(moves):
            return moves
    if depth == len(_TIES) or len(text) > 1000:
        return [text]
    parts = [part.strip(" '\"[]{}") for part in _TIES[depth].split(text)]
    return [action for part in parts if part for action in meant(part, known, depth + 1)] or [text]
