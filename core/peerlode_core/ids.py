"""peerlode's own permanent ids. Inside a service they are numbers; the prefix tells them from source ids."""

import re
from typing import NamedTuple


class IdKind(NamedTuple):
    prefix: str

    def format(self, number: int) -> str:
        return f"{self.prefix}{number}"

    def parse(self, text: str) -> int | None:
        found = re.fullmatch(f"{self.prefix}([1-9][0-9]{{0,14}})", text.strip().lower())
        return int(found[1]) if found else None


PERSON = IdKind("pl-p")
PAPER = IdKind("pl-w")
VENUE = IdKind("pl-v")
CORRECTION = IdKind("pl-c")
IMPORT = IdKind("pl-i")
TRAINING = IdKind("pl-t")
HARVEST = IdKind("pl-h")
WIKI_JOB = IdKind("pl-g")
EXCLUSION = IdKind("pl-x")
ENRICHMENT = IdKind("pl-e")
PAGE = IdKind("pl-u")
REINDEXING = IdKind("pl-n")
REVIEW_PREFIX = "pl-r"  # a random secret follows it, not a number
_ORCID = re.compile(r"(?:(?:HTTPS?://)?(?:WWW\.)?ORCID(?:\.ORG/|:))?([0-9]{15}[0-9X])/*")


def orcid(text: str) -> str | None:
    """The canonical form, or None if the text is no ORCID or its check digit is wrong."""
    if not (found := _ORCID.fullmatch("".join(text.upper().replace("-", "").split()))):
        return None
    digits = found[1]
    check = (12 - 2 * int(digits[:15], 13)) % 11  # ISO 7064 weighs the digits by powers of 2, and 13 is 2 mod 11
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}-{digits[12:]}" if digits[15] == "0123456789X"[check] else None


def doi(text: str) -> str:
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", text.strip().lower())
