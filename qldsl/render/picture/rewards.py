"""The rewards that a picture posts on places."""

from collections.abc import Iterator

import numpy as np

from qldsl.model.model import Model
from qldsl.model.rows import Ints, Mask, marked
from qldsl.model.terms import Posted
from qldsl.render.picture.numerals import signed
from qldsl.support.words import listed


class Rewards:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._at: dict[int, list[Posted]] | None = None
        self._anywhere = [each for each in model.terms.posted if each.places is None]

    def _posted(self, place: int) -> list[Posted]:
        if self._at is None:
            self._at = {}
            for each in self.model.terms.posted:
                for own in [] if each.places is None else np.unique(each.places).tolist():
                    self._at.setdefault(own, []).append(each)
        return self._at.get(place, [])

    def tags(self, place: int, role: str | None, has_item: bool) -> dict[str, str]:
        """What a step pays here, by its mark: `entering` or `leaving`."""
        posted = self._posted(place)
        paid = [each for each in posted if each.event in ("entering", "leaving") or (each.event == "item" and has_item)]
        ends = [each for each in [*posted, *self._anywhere] if each.event == role]
        if ends:
            is_plain = len({each.amount for each in ends}) == 1 or (ends[0].is_sure and not self._anywhere)
            paid.append(ends[0] if is_plain else ends[0]._replace(amount=np.nan))
        sums: dict[str, float] = {}
        for each in paid:
            if each.amount is not None:
                kind = "leaving" if each.event == "leaving" or each.on_exit else "entering"
                sums[kind] = sums.get(kind, 0) + each.amount
        return {kind: signed(amount) for kind, amount in sums.items()}

    def conditional(self, role: str) -> Mask:
        """The places that are such an end only while a condition holds."""
        found = [each.places for each in self.model.terms.posted if each.event == role and not each.is_sure]
        places = [np.zeros(0, int), *(each for each in found if each is not None)]
        return marked(self.model.layout.n_places, np.concatenate(places))

    def in_words(self) -> Iterator[str]:
        """For a picture with no room for tags."""
        for event, places, amount, *_ in self.model.terms.posted:
            if amount is not None:
                where = f"at a {event}" if event in ("goal", "trap") else "for an item"
                is_placed = event in ("entering", "leaving") and places is not None
                yield f"{signed(amount)} {f'{event} {self._named(places)}' if is_placed else where}"

    def _named(self, places: Ints | None) -> str:
        return "" if places is None else listed(self.model.layout.names(places[:2]), len(places), 2)
