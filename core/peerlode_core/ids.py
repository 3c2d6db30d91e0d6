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


def orcid(text: str) -> str | None:
    """The canonical form, or None if the text is no ORCID or its check digit is wrong."""
    found = re.fullmatch(
        r"(?:(?:HTTPS?://)?(?:WWW\.)?ORCID(?:\.ORG/|:))?([0-9]{15}[0-9X])",
        re.sub(r"[\s-]", "", text.upper()).rstrip("/"),
    )
    if not found:
        return None
    digits = found[1]
    check = (12 - sum(int(digit) << 15 - place for place, digit in enumerate(digits[:15]))) % 11
    return "-".join(re.findall("....", digits)) if digits[15] == "0123456789X"[check] else None


def doi(text: str) -> str:
    return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", text.strip().lower())
