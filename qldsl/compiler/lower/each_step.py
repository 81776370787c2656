"""Adds what `each step` and a horizon set to the outcomes."""

import numpy as np

from qldsl.compiler.formulas import reads
from qldsl.compiler.lower.grouping import distinct
from qldsl.compiler.lower.scripts import USE_MEAN, Script, Scripts, has_draws, sample_of
from qldsl.compiler.lower.space import Space
from qldsl.compiler.lower.table import Effects, OutcomeTable, join_effects, new_effects
from qldsl.model.rows import Ints, offsets, runs
from qldsl.support import prices
from qldsl.support.budget import spend


class EachStep:
    """One variable's script. It goes with every outcome that does not set that variable itself."""

    def __init__(self, space: Space, script: Script) -> None:
        self.space, self.span, self.has_draws = space, script[-1].span, has_draws(script)
        self._scripts, self._bit = Scripts(space, [script]), space.bits[script[-1].target]
        numbers, self._stride = space.representatives(bool(reads([f for s in script for f in s.formulas], "cell")))
        self.mean_ways = 1.0
        """Into about how many it splits an outcome."""
        if self.has_draws:
            some = space.states(numbers[sample_of(len(numbers))])
            self.mean_ways = self._scripts.estimate(np.zeros(len(some), np.int32), some, len(numbers)) / len(numbers)

    def ways(self, table: OutcomeTable) -> Ints:
        """Into how many each outcome would split."""
        _, counts, which = self._run(table)
        return counts[which]

    def added_to(self, table: OutcomeTable) -> OutcomeTable:
        own, counts, which = self._run(table)
        if counts.max() > 1:
            copies = counts[which]
            self.space.check_outcomes(copies.sum(dtype=float), self.span, USE_MEAN)
            table, which = table.spread(copies), runs(offsets(counts)[which], copies)
        spend(prices.OUTCOME * len(which))
        _, kind = distinct([own["chance"], own["change"], own["fault"]])
        some, effect = distinct([table.effect, kind[which]])
        effects, added = table.effects.take(table.effect[some]), own.take(which[some])
        effects["chance"] *= added["chance"]
        effects["change"] += added["change"]
        effects["fault"] = np.where(effects["fault"], effects["fault"], added["fault"])
        return table._replace(effect=effect, effects=effects)

    def _run(self, table: OutcomeTable) -> tuple[Effects, Ints, Ints]:
        """The script's effects in runs, the length of each run, and each outcome's run. The last does nothing."""
        source = table.source // np.int32(self._stride)
        some, which = distinct([source])
        row, own = self._scripts.run(np.zeros(len(some), np.int32), self.space.states(source[some] * self._stride))
        which = np.repeat(which, table.size)
        if (is_set := table.effects["sets"] & self._bit > 0).any():
            which[is_set[table.effect]] = len(some)
        return join_effects([own, new_effects(1)]), np.append(np.bincount(row), 1), which
