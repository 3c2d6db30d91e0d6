"""Contact details that sources print inside affiliations."""

import re

_EMAIL = re.compile(r"(?:\{[^{}@]{1,500}\}|(?<![\w.+'-])[\w.+'-]+)(?:@ ?| @ )[\w-]+(?:\.[\w-]+)+")
_LABEL = re.compile(r"(?i)\b(?:e-? ?mail(?: address)?(?:es|s)?\b\s?:?|electronic address(?:es)?\s?:|mailto:)")
_NUMBER = re.compile(
    r"(?i)(?:\b(?:tel|telephone|phone|ph|fax|mobile)\b[.:\s/]{0,3}){1,3}\+?[\d()\s./-]{6,}|\+\d[\d()\s./-]{7,}"
)
_MAYBE_NUMBER = re.compile(r"[0-9][0-9()\s./-]{4}[0-9()/-]")


def separate(affiliation: str) -> tuple[str, list[str]]:
    """The affiliation without e-mail addresses and telephone numbers, and the addresses in lower case."""
    rest, addresses = affiliation, []
    if "@" in affiliation and (addresses := _EMAIL.findall(affiliation)):
        rest = _LABEL.sub("\0", _EMAIL.sub("\0", rest))
    if _MAYBE_NUMBER.search(rest):
        rest = _NUMBER.sub("\0", rest)
    if rest == affiliation:
        return affiliation, []
    pieces = (piece.strip(" ,;.:").lstrip(")>] ,;.").rstrip("(<[ ,;.") for piece in rest.split("\0"))
    kept = "; ".join(piece for piece in pieces if piece not in ("", "and", "or"))
    return kept, list(dict.fromkeys(one for address in addresses for one in _spelt_out(address.lower())))


def _spelt_out(address: str) -> list[str]:
    """{ana,bo}@example.org is two addresses."""
    users, _, host = address.rpartition("@")
    return [f"{user}@{host.strip()}" for user in re.findall(r"[^\s{},;|]+", users)]
