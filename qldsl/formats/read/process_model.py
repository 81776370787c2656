"""Builds the Model of a Process: its pairs in order, and its ends, goals and starts."""

import re
from collections.abc import Sequence
from itertools import count
from operator import eq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qldsl.formats.read import rooms
from qldsl.formats.read.process import (
    ROUNDING,
    Numbered,
    Process,
    check_size,
    impossible_chance,
    likely_goals,
    wrong_sum,
)
from qldsl.formats.read.reading import Misread
from qldsl.formats.read.spellings import check_spellings, folded
from qldsl.model.layers import Layers
from qldsl.model.layout import MOVES, STAY, Grid, Layout, RoomNames
from qldsl.model.model import FIRST_DOOR, Model, PlainReward
from qldsl.model.rows import Floats, Ints, Mask, marked, offsets, runs, sums
from qldsl.support import limits
from qldsl.support.errors import UsageError
from qldsl.support.words import did_you_mean, normal

_SHOWN_AT_ENDS = 32
_RANGE = re.compile(r"([0-9]{1,7})\.\.([0-9]{1,7})")

Named = str | Sequence[str] | None
"""States: an option's text, or a list of names."""


def model_of(process: Process, title: str, discount: float | None, start: Named, goal: Named) -> Model:
    check_size(len(process.states), len(process.state))
    places = _rooms(process.states)
    named = None if goal is None else marked(places.count, _find(places, goal, "a goal"))
    starts = process.starts if start is None else _find(places, start, "a start")
    is_log, process = process.chance is None, _by_pair(process)
    acts = _having_rows(process)
    if process.is_typed:
        is_sure = acts if named is None else acts | named
        check_spellings(
            process.states, is_sure, lambda state: process.span(int((process.next_state == state).argmax()))
        )
    if process.done is None:
        ends, goals = _ends_by_state(process, acts, named)
    else:
        process, ends, goals = _ends_by_step(process, process.done | (not is_log) & ~acts[process.next_state], named)
        for name in process.states[places.count :]:
            places.add(name)
    if starts is None:
        starts = np.flatnonzero(next(mask for mask in (~ends & ~goals, ~ends, ends) if mask.any()))
    model = _model(process, title, places, ends, goals, starts, process.discount if discount is None else discount)
    if start is None and (weights := process.start_weights) is not None:
        if not (np.isfinite(weights) & (weights > 0)).all():
            raise Misread("a start's chance must be a number above 0")
        model.start_chances = weights / weights.sum() if np.ptp(weights) > 1e-12 * weights.max() else None
    return model


def _rooms(names: Sequence[str]) -> RoomNames:
    places = RoomNames()
    if isinstance(names, Numbered) or all(map(eq, names, map(str, count()))):
        places.add_range(range(len(names)))
    else:
        for name in names:
            places.add(name)
    return places


def _find(places: RoomNames, named: str | Sequence[str], role: str) -> Ints:
    if isinstance(named, str):
        text = normal(named)
        is_one = places.find(text) is not None or text.startswith("(")
        named = [text] if is_one else [name for part in text.split(",") for name in _spread(part.strip().strip('"'))]
    found = []
    for name in named:
        if (place := places.find(name)) is None and name.startswith("("):  # a cell, spaced in any way
            wanted, *keys = folded([name, *places])
            place = keys.index(wanted) if wanted in keys else None
        if place is None:
            raise UsageError(f"`{name}` cannot be {role}: there is no such state{did_you_mean(name, places)}")
        found.append(place)
    return np.array(list(dict.fromkeys(found)), np.int32)


def _spread(text: str) -> list[str]:
    found = _RANGE.fullmatch(text)
    return (found and [*map(str, range(int(found[1]), int(found[2]) + 1))]) or [text]


def _by_pair(process: Process) -> Process:
    """The rows by state and then by pair, as first written. Each has a chance above 0, and a pair's sum to 1."""
    if not -limits.REWARD <= process.reward.min(initial=0) <= process.reward.max(initial=0) <= limits.REWARD:
        row = int((np.abs(process.reward) <= limits.REWARD).argmin())
        rooms.check_reward(process.reward[row], process.pair_name(row), process.span(row))
    # A pair's rows mostly stand together, so stretches of them are sorted, and not each row.
    starts = _stretches(process)
    sizes, state = np.diff(starts, append=len(process.state)), process.state[starts].astype(np.int64)
    key = state * len(process.actions) + process.action[starts]
    _, first, pair = np.unique(key, return_index=True, return_inverse=True)
    chance = _counts(process, pair.repeat(sizes)) if process.chance is None else process.chance
    total = sums(pair, np.add.reduceat(chance, starts))
    if process.chance is not None:
        _check_chances(process, chance, starts[first], total)
    process, rank = process._replace(chance=chance / total[pair].repeat(sizes)), state * len(pair) + first[pair]
    if (rank[1:] >= rank[:-1]).all():
        return process.take(chance != 0)
    order = np.argsort(rank, kind="stable")
    rows = runs(starts[order], sizes[order])
    return process.take(rows[chance[rows] != 0])


def _stretches(process: Process) -> Ints:
    """The rows whose state or action is not that of the row before."""
    state, action, is_new = process.state, process.action, np.ones(len(process.state), bool)
    is_new[1:] = (state[1:] != state[:-1]) | (action[1:] != action[:-1])
    return np.flatnonzero(is_new)


def _check_chances(process: Process, chance: Floats, first_rows: Ints, totals: Floats) -> None:
    """The last two are for each pair."""
    for row in np.flatnonzero(~((chance >= 0) & (chance <= 1 + ROUNDING)))[:1]:
        raise impossible_chance(process.pair_name(row), chance[row], process.span(row))
    if len(wrong := np.flatnonzero(np.abs(totals - 1) > ROUNDING)):
        pair = wrong[first_rows[wrong].argmin()]
        raise wrong_sum(process.pair_name(first_rows[pair]), totals[pair], process.span(first_rows[pair]))


def _counts(log: Process, pair: Ints) -> Floats:
    """How often each step was seen, at the first row that shows it, and 0 at the others."""
    landing = (pair.astype(np.int64) * len(log.states) + log.next_state) * 2 + (0 if log.done is None else log.done)
    rewards, reward = np.unique(log.reward, return_inverse=True)
    key = np.unique(landing, return_inverse=True)[1].astype(np.int64) * len(rewards) + reward
    _, first, seen = np.unique(key, return_index=True, return_counts=True)
    return sums(first, seen.astype(float), len(pair))


def _having_rows(process: Process) -> Mask:
    """Over states, once the rows are in order."""
    return np.diff(process.state.searchsorted(np.arange(len(process.states) + 1, dtype=process.state.dtype))) > 0


def _best_ways_in(process: Process, rows: Mask) -> Floats:
    best = np.full(len(process.states), -np.inf)
    np.maximum.at(best, process.next_state[rows], process.reward[rows])
    return best


def _ends_by_state(process: Process, acts: Mask, named: Mask | None) -> tuple[Mask, Mask]:
    ends, goals = ~acts if process.ends is None else process.ends | ~acts, process.goals
    if named is None:
        return ends, likely_goals(_best_ways_in(process, ends[process.next_state])) if goals is None else goals
    if goals is None or not goals.any():
        return ends | named, named
    leaves = marked(len(ends), process.state[process.state != process.next_state])
    return (ends & ~(goals & leaves)) | (named & (goals & ends).any()), named  # it ends as the old goal did


def _ends_by_step(process: Process, done: Mask, named: Mask | None) -> tuple[Process, Mask, Mask]:
    """A state is itself an end only if it is worth nothing and never passed through. Others lead to an added one."""
    size, state, next_state = len(process.states), process.state, process.next_state
    ordinary = marked(size, state[~done | (process.reward != 0) | (state != next_state)])
    ordinary |= marked(size, next_state[~done])
    kept = ordinary[state]
    wanted = process.goals if named is None else named
    wanted = likely_goals(_best_ways_in(process, done & kept)) if wanted is None else wanted
    ends = ~ordinary if named is None else ~ordinary | named
    states, goals, landing = [*process.states], wanted & ends, next_state.copy()
    is_added = done & kept & ~ends[next_state]
    for name, is_goal in (("end", True), ("failure", False)):
        if (rows := is_added & (wanted[next_state] == is_goal)).any():
            while name in states:
                name += "_"
            landing[rows] = len(states)
            states, ends, goals = [*states, name], np.append(ends, True), np.append(goals, is_goal)
    return process._replace(states=states, next_state=landing).take(kept), ends, goals


def _model(
    process: Process, title: str, places: RoomNames, ends: Mask, goals: Mask, starts: Ints, discount: float | None
) -> Model:
    size, actions = places.count, process.actions
    if discount is None:  # the language's default
        is_live, is_ending = ~ends[process.state], ends[process.next_state]
        discount = 1.0 if (is_live & is_ending).any() and (process.reward[is_live & ~is_ending] < 0).all() else 0.9
    doors_only = len(actions) == size and actions == [*process.states]
    doors_only = doors_only and bool(((process.action == process.next_state) | ends[process.state]).all())
    first_action = FIRST_DOOR + (0 if doors_only else size)
    firsts = _stretches(process)
    state, action, sizes = process.state[firsts], process.action[firsts], np.diff(firsts, append=len(process.state))

    # Every state needs a pair. An end shows the first actions. A state that a log never leaves stays, at its worst.
    rowless = np.flatnonzero(~_having_rows(process))
    used = (first_action + np.flatnonzero(np.bincount(action, minlength=1))[:_SHOWN_AT_ENDS]).tolist()
    shown = used if used and not doors_only else [STAY]
    stay = first_action + actions.index(MOVES[STAY]) if MOVES[STAY] in actions else STAY
    added = rowless.repeat(np.where(ends[rowless], len(shown), 1))
    added_action = np.full(len(added), stay)
    added_action[ends[added]] = np.resize(shown, np.count_nonzero(ends[added]))
    pair_at, row_at = state.searchsorted(added), process.state.searchsorted(added.astype(process.state.dtype))

    def joined(kind: type, own: Any, at: Ints, more: Any) -> NDArray[Any]:
        return np.insert(np.asarray(own, kind), at, more) if len(at) else np.ascontiguousarray(own, kind)

    reward = joined(float, process.reward, row_at, np.where(ends[added], 0.0, process.reward.min(initial=0.0)))
    return Model(
        first_pair=offsets(np.bincount(np.append(state, added))),
        first_outcome=offsets(joined(np.int32, sizes, pair_at, 1)),
        next_state=joined(np.int32, process.next_state, row_at, added),
        chance=joined(float, process.chance, row_at, 1.0),
        reward=reward,
        ends=ends,
        discount=discount,
        title=title,
        layout=Layout(rooms=places, grid=Grid(), tiles=np.zeros(0, np.uint32), obstacles=np.zeros(size, bool)),
        layers=Layers(),
        state_place=np.arange(size, dtype=np.int32),
        state_layer=np.zeros(size, np.int32),
        pair_action=joined(np.int32, action + first_action, pair_at, added_action),
        action_names=[] if doors_only else actions,
        general_moves=(),
        doors_only=doors_only,
        goals=goals,
        starts=starts.astype(np.int32),
        plain=PlainReward(0.0 if reward.max() > 0 else -1.0, "step"),
    )
