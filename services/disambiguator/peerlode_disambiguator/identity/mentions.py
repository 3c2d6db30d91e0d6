"""The input to disambiguation: names on papers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from peerlode_disambiguator.identity.clues import Codes
from peerlode_disambiguator.identity.names import Name


@dataclass(slots=True)
class Paper:
    id: int
    year: int
    team_size: int
    codes: Codes
    cites: tuple[int, ...] = ()


@dataclass(slots=True)
class Mention:
    id: int
    paper: Paper
    name: Name
    affiliation: str = ""
    email: str = ""
    aliases: tuple[Name, ...] = ()  # names that the person has since taken


@dataclass
class Rule:
    """Each group of mention ids is one person, whatever the names say, unless a stronger rule has parted them.

    Then each set of marks is handed out. Two people who hold the same mark are different people.
    """

    groups: list[list[int]]
    marks: dict[Hashable, list[int]] = field(default_factory=dict)
    names_must_agree: bool = False

    @classmethod
    def of_ids(cls, mark: Hashable, groups: Iterable[list[int]]) -> "Rule":
        """For ids of one kind: one id is one person, and two are two."""
        listed = list(groups)
        return cls(listed, {mark: [mention for group in listed for mention in group]})
