"""The ids that a query may be, bare or as the address that people copy. Only the id goes into a request."""

import re


def openalex(letter: str, text: str) -> str | None:
    found = re.fullmatch(rf"(?i)(?:(?:https?://)?(?:api\.)?openalex\.org/(?:\w+/)?|openalex:)?({letter}[0-9]+)/?", text)
    return found[1].upper() if found else None


def ror(text: str) -> str | None:
    found = re.fullmatch(r"(?:(?:https?://)?ror\.org/|ror:)?(0[a-z0-9]{6}[0-9]{2})/?", text.lower())
    return found[1] if found else None


def issn(text: str) -> str | None:
    found = re.fullmatch(r"(?:ISSN:? ?)?([0-9]{4})-?([0-9]{3}[0-9X])", text.upper())
    return f"{found[1]}-{found[2]}" if found else None
