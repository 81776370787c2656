"""The learning loops and the five update rules. Equations are Sutton and Barto's, second edition.

All of it is in one file because Numba's cache would miss an edit to a helper anywhere else.
"""

import math
from functools import cache

import numpy as np

from qldsl.support.tiers import Flat, Kernel, helper, word

Q_LEARNING, SARSA, EXPECTED_SARSA, DOUBLE_Q, DYNA_Q = range(5)
SCHEDULED, AVERAGE, FALLING = range(3)
STATE, NEXT_PAIR, CLOCK, OPENING, POSITION, TRIED, UPDATES = range(7)
"""Where a paused loop keeps its place, in `cursor`."""
LOG_FIELDS = ("pair", "outcome", "next_pair", "side", "old", "ahead", "rate", "new")

_RATES = 4096
FALLING_RATES = np.array([max(visits, 1) ** -0.7 for visits in range(_RATES)])
_LOW = 0xFFFF_FFFF
_GOLDEN = 0x9E37_79B9_7F4A_7C15


# The rules. Each gives the value `ahead` of the landing, for the one update in `blend`.


@helper
def blend(old: float, rate: float, reward: float, discount: float, ahead: float) -> float:
    """Q ← (1 − α) Q + α (r + γ × ahead). Written so, rate 1 replaces the old value exactly."""
    return (1 - rate) * old + rate * (reward + discount * ahead)


@helper
def q_learning(best: Flat, landing: int) -> float:
    """max_a Q(s′, a): equation 6.8, and Dyna-Q's rule in section 8.2."""
    return best[landing]


@helper
def sarsa(q: Flat, next_pair: int) -> float:
    """Q(s′, a′), for the action that is really taken next: equation 6.7."""
    return q[next_pair]


@helper
def expected_sarsa(q: Flat, first: int, last: int, best: float, explore: float, softmax: bool) -> float:
    """Σ_a π(a | s′) Q(s′, a), under the exploring policy: equation 6.9."""
    total = weights = 0.0
    for pair in range(first, last):
        weight = math.exp((q[pair] - best) / explore) if softmax else 1.0
        total += weight * q[pair]
        weights += weight
    return total / weights if softmax else (1 - explore) * best + explore * total / weights


@helper
def double_q(q: Flat, other_table: int, favourite: int) -> float:
    """Q_B(s′, argmax_a Q_A(s′, a)): one table picks, and the other judges. Equation 6.10."""
    return q[word(other_table + favourite)]


# Random choices. Update number n draws from a hash of n, so pausing a run never changes it.


@helper
def mix(bits: int) -> int:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    bits = word((bits ^ (bits >> 30)) * 0xBF58_476D_1CE4_E5B9)
    bits = word((bits ^ (bits >> 27)) * 0x94D0_49BB_1331_11EB)
    return word(bits ^ (bits >> 31))


@helper
def draw(key: int, index: int) -> int:
    """The 64 random bits at `index` of the stream `key`. Any draw can be the key of more."""
    return mix(word(key + word(word(index) * _GOLDEN)))


@helper
def below(bits: int, count: int) -> int:
    return word((bits & _LOW) * count) >> 32


@helper
def _sample(first_outcome: Flat, cut: Flat, pair: int, bits: int) -> int:
    """An outcome by its chance. The first three take no branch, which the processor could not predict."""
    low, first = bits & _LOW, word(first_outcome[pair])
    past_first = low > cut[first]
    outcome = word(first + past_first + (past_first & (low > cut[word(first + 1)])))
    if low > cut[outcome]:
        last = word(first_outcome[word(pair + 1)] - 1)
        while outcome < last:
            middle = word((outcome + last) >> 1)
            outcome, last = (word(middle + 1), last) if low > cut[middle] else (outcome, middle)
    return outcome


@helper
def _recall(first_outcome: Flat, tally: Flat, pair: int, bits: int) -> int:
    """Dyna-Q's model: an outcome by how often it has been seen, so that chance is learned too."""
    first, last, seen = word(first_outcome[pair]), word(first_outcome[word(pair + 1)]), 0
    for each in range(first, last):
        seen += tally[each]
    pick, outcome = int((bits & _LOW) * 2.0**-32 * seen), first
    for each in range(first, word(last - 1)):
        pick -= tally[each]
        outcome = word(outcome + (pick >= 0))
    return outcome


@helper
def _rank(q: Flat, first: int, last: int) -> tuple[int, float, float]:
    """A row's first best pair, its value, and the best of the others."""
    greedy, best, rival = first, q[first], -np.inf
    for pair in range(word(first + 1), last):
        value = q[pair]
        rival = max(rival, min(value, best))
        greedy = pair if value > best else greedy
        best = max(best, value)
    return greedy, best, rival


@helper
def _store(
    first_pair: Flat, q: Flat, best: Flat, greedy: Flat, rival: Flat, state: int, pair: int, new: float, erratic: bool
) -> None:
    """Set an entry, and keep its row's ranking true. A row is scanned only if its leader may have changed.

    Where it is `erratic` whether the pair is the leader, choosing without a branch is faster.
    """
    old, top, second, leads = q[pair], best[state], rival[state], pair == greedy[state]
    q[pair] = new
    if erratic:
        best[state], rival[state] = (new if leads else top), max(second, -np.inf if leads else new)
        if (leads & (new > second)) | ((not leads) & (new < top)) | (new == old):
            return
    elif leads and new > second:
        best[state] = new
        return
    elif not leads and new < top:
        rival[state] = max(second, new)
        return
    greedy[state], best[state], rival[state] = _rank(q, word(first_pair[state]), word(first_pair[word(state + 1)]))


@helper
def _among_best(q: Flat, first: int, last: int, best: float, bits: int) -> int:
    count = 0
    for pair in range(first, last):
        count += q[pair] == best
    pick, passed, chosen = below(bits, count), 0, first
    for pair in range(first, last):
        passed += q[pair] == best
        chosen = word(chosen + (word(passed) <= pick))
    return chosen


@helper
def _softmax(q: Flat, first: int, last: int, best: float, temperature: float, bits: int) -> int:
    total = 0.0
    for pair in range(first, last):
        total += math.exp((q[pair] - best) / temperature)
    left = total * ((bits & _LOW) + 0.5) / 2**32
    for pair in range(first, last):
        left -= math.exp((q[pair] - best) / temperature)
        if left < 0:
            return pair
    return word(last - 1)


@helper
def _act(
    first_pair: Flat,
    q: Flat,
    best: Flat,
    greedy: Flat,
    rival: Flat,
    state: int,
    explore: float,
    softmax: bool,
    bits: int,
) -> int:
    """The exploring policy. It reads the high half of `bits`, and `_sample` the low."""
    explores = (bits >> 32) < word(int(min(explore, 1.0) * 2**32))
    if not (softmax or explores) and rival[state] < best[state]:
        return word(greedy[state])
    first, last, more = word(first_pair[state]), word(first_pair[word(state + 1)]), draw(bits, 1)
    if softmax:
        return _softmax(q, first, last, best[state], explore, more)
    return word(first + below(more, last - first)) if explores else _among_best(q, first, last, best[state], more)


@helper
def _rate(kind: int, scheduled: float, visits: int, falling: Flat) -> float:
    if kind != FALLING:
        return scheduled if kind == SCHEDULED else 1 / visits
    scale = 1.0
    while visits >= _RATES:  # a table and a scale, because a power costs more than the rest of the update
        visits, scale = visits >> 4, scale * falling[16]
    return falling[visits] * scale


@cache
def training_loop(method: int, steady: bool, chancy: bool) -> Kernel:
    """The textbook loop for one method. The arguments are constants in it, so dead branches compile away.

    `steady` is the common case: free episodes, a constant rate and ε, and no log. `best`, `greedy` and
    `rival` keep each state's top value, its pair, and a bound on the rest, so most steps scan no row.
    Double Q-learning's `q` is three tables end to end: the mean that it acts on, then A, then B.
    """

    def train(
        world: Flat, table: Flat, plan: Flat, extras: Flat, episodes: Flat, cursor: Flat, done: int, pause: int
    ) -> int:
        first_pair, first_outcome, cut, next_state, reward, ends, pair_state, starts, discount = world
        q, best, greedy, rival, tally, visits, tried = table
        (key, limit, planning, rate, last_rate, rate_kind, explore, last_explore, is_softmax, by_episode, span) = plan
        falling, itinerary, forced, log = extras
        episode_reward, episode_steps, episode_opening, running = episodes
        state, next_pair, opening = word(cursor[STATE]), word(cursor[NEXT_PAIR]), word(cursor[OPENING])
        clock, position, n_tried, updates = cursor[CLOCK], cursor[POSITION], cursor[TRIED], cursor[UPDATES]
        first_rate, first_explore, earned = rate, explore, running[0]
        softmax = not steady and is_softmax
        led = not steady and len(itinerary) > 0
        sweeping = led and len(forced) == 0
        n_states, n_pairs, side = len(ends), len(pair_state), word(0)
        owed = recorded = logged = 0
        while updates < pause:
            bits = draw(word(key), updates)
            planned = method == DYNA_Q and owed > 0
            if not steady and not planned:
                along = (done + recorded if by_episode else updates // (1 + planning)) / span
                explore = first_explore + (last_explore - first_explore) * along
            updates += 1

            if planned:
                owed -= 1
                pair = word(tried[below(bits >> 32, n_tried)])
            elif led:
                pair = word(itinerary[position])
                position = (position + 1) % len(itinerary)
            elif method == SARSA and clock > 0:
                pair = next_pair
            else:
                pair = _act(first_pair, q, best, greedy, rival, state, explore, softmax, bits)
            here = word(pair_state[pair]) if planned or led else state
            if not chancy:
                outcome = pair
            elif planned:
                outcome = _recall(first_outcome, tally, pair, bits)
            elif led and not sweeping:
                outcome = word(forced[clock])
            else:
                outcome = _sample(first_outcome, cut, pair, bits)
            landing, paid = word(next_state[outcome]), reward[outcome]

            shift = word(0)
            if method == SARSA:
                if led and not sweeping and position > 0:
                    next_pair = word(itinerary[position])
                else:
                    next_pair = _act(first_pair, q, best, greedy, rival, landing, explore, softmax, draw(bits, 2))
                ahead = sarsa(q, next_pair)
            elif method == EXPECTED_SARSA:
                first, last = word(first_pair[landing]), word(first_pair[word(landing + 1)])
                ahead = expected_sarsa(q, first, last, best[landing], explore, softmax)
            elif method == DOUBLE_Q:
                coin = draw(bits, 2)
                side = word(1 + (coin >> 63))
                shift, row = word(side * n_pairs), word(landing + side * n_states)
                next_pair = word(_act(first_pair, q, best, greedy, rival, row, 0.0, False, coin) - shift)
                ahead = double_q(q, word((3 - side) * n_pairs), next_pair)
            else:
                ahead = q_learning(best, landing)

            entry = word(pair + shift)
            if not steady:
                visits[entry] += 1
                rate = _rate(rate_kind, first_rate + (last_rate - first_rate) * along, visits[entry], falling)
            old = q[entry]
            new = blend(old, rate, paid, discount, ahead)
            _store(first_pair, q, best, greedy, rival, word(here + side * n_states), entry, new, method == DYNA_Q)
            if method == DOUBLE_Q:
                mean = (q[word(pair + n_pairs)] + q[word(pair + 2 * n_pairs)]) / 2
                _store(first_pair, q, best, greedy, rival, here, pair, mean, False)
            if not steady and len(log):
                for field in (float(pair), float(outcome), float(next_pair), float(side), old, ahead, rate, new):
                    log[logged] = field
                    logged += 1

            if planned:
                continue
            if method == DYNA_Q:
                owed = planning
                if tried[word(n_pairs + pair)] == 0:
                    tried[word(n_pairs + pair)], tried[n_tried] = 1, pair
                    n_tried += 1
            tally[outcome] += 1
            if sweeping:
                continue
            opening = pair if clock == 0 else opening
            state, clock, earned = landing, clock + 1, earned + paid
            if ends[landing] or clock == limit:
                episode_reward[recorded], episode_steps[recorded], episode_opening[recorded] = (earned, clock, opening)
                state, clock, earned = word(starts[below(draw(bits, 3), len(starts))]), 0, 0.0
                recorded += 1
                if recorded == len(episode_reward):
                    pause = updates + owed
        cursor[STATE], cursor[NEXT_PAIR], cursor[OPENING], running[0] = state, next_pair, opening, earned
        cursor[CLOCK], cursor[POSITION], cursor[TRIED], cursor[UPDATES] = clock, position, n_tried, updates
        return recorded

    # Each variant gets its own cache index: two processes that share one can overwrite each other's entry.
    train.__qualname__ = f"train_{method}_{steady:d}{chancy:d}"
    return Kernel(train)


@Kernel
def sweep_outward(world: Flat, table: Flat, plan: Flat, falling: Flat, cursor: Flat, moves: Flat, pause: int) -> bool:
    """Q-learning in sweeps. An entry is -inf until its first known target, which it takes whole.

    Sweep number n covers the `window` levels up to level n // `dwell`, and once that front has passed
    the last level, all of them. Returns True once a sweep of a world without chance has moved nothing.
    """
    first_pair, first_outcome, cut, next_state, reward, levels, discount = world
    q, best, tally, visits = table
    key, fixed_rate, rate_kind, chancy, dwell, window = plan
    state, updates, moved, largest = word(cursor[POSITION]), cursor[UPDATES], moves[0], moves[1]
    sweeps, last, settled = cursor[CLOCK], len(levels) - 1, False
    stop = word(levels[min(sweeps // dwell + 1, last)])
    while updates < pause and not settled:
        top = -np.inf
        for pair in range(word(first_pair[state]), word(first_pair[word(state + 1)])):
            outcome = word(first_outcome[pair])
            if chancy:
                outcome = _sample(first_outcome, cut, pair, draw(word(key), updates))
            updates += 1
            ahead = q_learning(best, word(next_state[outcome]))
            if ahead > -np.inf:
                tally[outcome] += 1
                visits[pair] += 1
                old, rate = q[pair], _rate(rate_kind, fixed_rate, visits[pair], falling)
                if old == -np.inf:
                    q[pair] = blend(0.0, 1.0, reward[outcome], discount, ahead)
                else:
                    q[pair] = blend(old, rate, reward[outcome], discount, ahead)
                moved, largest = max(moved, abs(q[pair] - old)), max(largest, abs(q[pair]))
            top = max(top, q[pair])
        if top > -np.inf:
            best[state] = top
        state = word(state + 1)
        if state == stop:
            settled = not chancy and moved <= 1e-12 * largest
            sweeps, moved, largest = sweeps + 1, 0.0, 0.0
            front = sweeps // dwell + 1
            state = word(levels[front - window if 0 < front - window < last else 0])
            stop = word(levels[min(front, last)])
    cursor[POSITION], cursor[UPDATES], cursor[CLOCK], moves[0], moves[1] = state, updates, sweeps, moved, largest
    return settled


@Kernel
def cut_points(first_outcome: Flat, chance: Flat, cut: Flat) -> None:
    """For each outcome, the largest 32-bit draw that gives it or one before it."""
    for pair in range(len(first_outcome) - 1):
        total = 0.0
        for outcome in range(first_outcome[pair], first_outcome[pair + 1] - 1):
            total += chance[outcome]
            cut[outcome] = min(max(math.ceil(total * 2**32) - 1, 0), _LOW)
        cut[first_outcome[pair + 1] - 1] = _LOW


@Kernel
def rank_rows(first_pair: Flat, q: Flat, best: Flat, greedy: Flat, rival: Flat) -> None:
    for state in range(len(best)):
        greedy[state], best[state], rival[state] = _rank(q, word(first_pair[state]), word(first_pair[state + 1]))
