"""A solver's rounds as text: maps a round at a time, and rooms with a column for each round."""

from itertools import zip_longest

from qldsl.model.rows import Ints
from qldsl.render.text import sections as text
from qldsl.render.text.columns import aligned
from qldsl.report import CHANGING, Report, Rounds
from qldsl.support.words import printable, width

_WIDEST = 120


def report(report: Rounds) -> str:
    changing = [name for name in report.sections if name in CHANGING]
    fixed = [text.section(report, name) for name in report.sections if name not in CHANGING]
    return text.paragraphs([text.caption(report), sections(report, changing), *fixed])


def sections(report: Rounds, names: list[str]) -> list[str]:
    """Some of CHANGING, under what each round did."""
    captions = [each.caption for each in report.rounds]
    is_table = not report.model.layout.n_cells and text.fits(report)
    across = [name for name in names if name != "q" and is_table]
    blocks = [captions, *(_across(report, name) for name in across)] if across or not names else []
    if by_round := [name for name in names if name not in across]:
        for caption, each in zip(captions, report.each):
            blocks.append([caption, *_beside([text.section(each, name) for name in by_round])])
    return _stacked(blocks)


def _across(report: Rounds, name: str) -> list[str]:
    def table(_: Report, states: Ints) -> list[str]:
        columns = [
            [
                f"round {round.name}",
                *(text.policy_texts(each, states) if name == "policy" else text.value_texts(each, states, 6, "×")),
            ]
            for round, each in zip(report.rounds, report.each)
        ]
        left = 1 + len(columns) * (name == "policy")
        return aligned([[name.capitalize(), *report.model.names(states)], *columns], left)

    return text.by_state(report, name, table, table)


def _beside(blocks: list[list[str]]) -> list[str]:
    if sum(max(width(printable(line)) for line in block) + 4 for block in blocks) > _WIDEST:
        return _stacked(blocks)
    return aligned(list(zip(*zip_longest(*blocks, fillvalue=""))), left=len(blocks), gap="    ")


def _stacked(blocks: list[list[str]]) -> list[str]:
    return [line for block in blocks for line in ("", *block)][1:]
