"""Which entries of a call may be one person, whether or not the network knows them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from peerlode_disambiguator.screening.finding import Identity
from peerlode_disambiguator.screening.namesakes import Namesakes


class Roll:
    """A list of entries, filed by person, address and name."""

    def __init__(self, identities: Sequence[Identity]) -> None:
        self._sure, self._likely, self._possible = (defaultdict[int | str, list[int]](list) for _ in range(3))
        self._everyone, self._unfound = Namesakes[int](), Namesakes[int]()
        for place, one in enumerate(identities):
            for filed, marks in (self._sure, _sure(one)), (self._likely, one.likely), (self._possible, one.possible):
                for mark in marks:
                    filed[mark].append(place)
            for name in one.names:
                self._everyone.add(name, place)
                if not one.is_found:
                    self._unfound.add(name, place)

    def surely(self, one: Identity) -> set[int]:
        return _filed(self._sure, _sure(one))

    def maybe(self, one: Identity) -> set[int]:
        """Namesakes are two people only if the network has found both and tells them apart."""
        namesakes = self._unfound if one.is_found else self._everyone
        by_name = {place for name in one.names for place in namesakes.find(name)[1]}
        return by_name | self.surely(one) | _filed(self._likely, one.possible) | _filed(self._possible, one.likely)


def _sure(one: Identity) -> set[int | str]:
    return {*one.addresses, *(one.likely if one.is_found else ())}


def _filed(filed: dict[int | str, list[int]], marks: Iterable[int | str]) -> set[int]:
    return {place for mark in marks for place in filed.get(mark, ())}
