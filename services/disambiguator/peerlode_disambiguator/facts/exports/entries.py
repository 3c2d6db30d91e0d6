"""What an export says of one person."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from peerlode_core import links
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator.facts.standing import Standing
from peerlode_disambiguator.identity.names import parsed

DEGREES = {"phd": "Doctorate", "ms": "Master's degree", "bs": "Bachelor's degree"}


class Entry(NamedTuple):
    profile: Profile
    facts: Standing
    titles: Mapping[str, str]  # of their papers, among others

    @property
    def is_organisation(self) -> bool:
        return parsed(self.profile.name).is_organisation

    @property
    def homepages(self) -> list[str]:
        found = filter(None, map(links.cleaned, (self.profile.homepage, *self.profile.homepages)))
        return list(dict.fromkeys(map(uri, found)))

    @property
    def orcid(self) -> str:
        return self.profile.orcid and f"https://orcid.org/{self.profile.orcid}"


def uri(url: str) -> str:
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", url), safe="%:/?#[]@!$&'()*+,;=")
