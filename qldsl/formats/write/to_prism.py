"""The PRISM language, for model checkers such as Storm. Users' names stand only in comments."""

import re
from collections.abc import Iterator

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Mask, marked, offsets
from qldsl.support.words import printable

QUERY = 'Rmin=? [ F "end" ]'
_TERMS = 32
"""Parsers recurse along a chain of `|`, so a long one is bracketed into a shallow tree."""


def write(model: Model) -> str:
    return "".join(line + "\n" for line in _lines(model))


def _lines(model: Model) -> Iterator[str]:
    size, stops = model.n_states, model.discount < 1
    yield f"// World: {_comment(model.title)}"
    yield "// Rewards are written as costs, so a state's value is minus the result of"
    yield f"//   {QUERY}"
    yield "// Ask for absolute precision 1e-12. A state with no value has an infinite cost."
    yield '// s is the number of a state. Every state is initial, and episodes begin in those labelled "start".'
    if model.start_chances is not None:
        chances = zip(model.starts.tolist(), model.start_chances.tolist())
        yield from (f"// An episode begins in s={state} with chance {chance!r}." for state, chance in chances)
    if stops:
        yield f"// The discount of {model.discount!r} is the chance of going on; otherwise a step stops, in s={size}."
    yield from ("", "mdp", "", "module world", f"  s : [0..{size}];")
    labels = [f"a{column}_{re.sub('[^0-9A-Za-z]+', '_', name)[:40]}" for column, name in enumerate(model.column_names)]
    label_of = [labels[column] for column in model.pair_column.tolist()]
    yield from _commands(model, label_of)
    yield from (f"  [] s={size} -> true;", "endmodule", "", f"init s<{size} endinit", "")
    yield f'label "start" = {_among(marked(size, model.starts))};'
    yield f'label "goal" = {_among(model.goals)};'
    yield f'label "end" = {_among(np.append(model.ends, True))};'
    yield from ("", 'rewards "cost"')
    paid = np.flatnonzero(model.live & (model.expected_reward != 0))
    for pair, state, reward in zip(
        paid.tolist(), model.pair_state[paid].tolist(), model.expected_reward[paid].tolist()
    ):
        yield f"  [{label_of[pair]}] s={state} : {-reward!r};"
    if not len(paid):
        yield "  [] true : 0;"
    yield "endrewards"


def _commands(model: Model, label_of: list[str]) -> Iterator[str]:
    pair, landing, chance, _ = model.merged()
    first = offsets(np.bincount(pair)).tolist()
    updates = [f"{p!r}:(s'={s})" for p, s in zip((np.minimum(chance, 1) * model.discount).tolist(), landing.tolist())]
    stop = [f"{1.0 - model.discount!r}:(s'={model.n_states})"] if model.discount < 1 else []
    first_pair = model.first_pair.tolist()
    for state, (name, is_end) in enumerate(zip(model.state_names, model.ends.tolist())):
        yield f"  // s={state}: {_comment(name)}"
        if is_end:
            yield f"  [] s={state} -> true;"
            continue
        for own in range(first_pair[state], first_pair[state + 1]):
            going_on = updates[first[own] : first[own + 1]] if model.discount else []
            yield f"  [{label_of[own]}] s={state} -> {' + '.join(going_on + stop)};"


def _comment(text: str) -> str:
    """One line of ASCII, which every parser takes."""
    return printable(text).encode("ascii", "backslashreplace").decode()


def _among(states: Mask) -> str:
    edges = np.flatnonzero(np.diff(states, prepend=False, append=False)).reshape(-1, 2).tolist()
    terms = [f"s={first}" if stop == first + 1 else f"(s>={first} & s<{stop})" for first, stop in edges]
    while len(terms) > _TERMS:
        terms = [f"({' | '.join(terms[index : index + _TERMS])})" for index in range(0, len(terms), _TERMS)]
    return " | ".join(terms) or "false"
