"""Contact details that sources print inside affiliations."""

import re

_EMAIL = re.compile(r"(?:\{[^{}@]{1,500}\}|(?<![\w.+-])[\w.+-]+) ?@ ?[\w-]+(?:\.[\w-]+)+")
_LABEL = re.compile(r"(?i)\b(?:e-?mail|electronic)(?: address)?(?:es|s)?\s?:")
_NUMBER = re.compile(
    r"(?i)(?:\b(?:tel|telephone|phone|ph|fax|mobile)\b[.:\s/]{0,3})+\+?[\d()\s./-]{6,}|\+\d[\d()\s./-]{7,}"
)


def separate(affiliation: str) -> tuple[str, str]:
    """The affiliation without e-mail addresses and telephone numbers, and its e-mail address if it has just one."""
    addresses = _EMAIL.findall(affiliation) if "@" in affiliation else []
    rest = _NUMBER.sub("", _LABEL.sub("", _EMAIL.sub("", affiliation)) if addresses else affiliation)
    if rest == affiliation:
        return affiliation, ""
    single = len(addresses) == 1 and not addresses[0].startswith("{")
    return " ".join(rest.split()).strip(" ,;.()<>"), addresses[0].lower() if single else ""
