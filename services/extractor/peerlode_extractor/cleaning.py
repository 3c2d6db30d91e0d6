"""One field's value as clean text."""

import html
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from peerlode_extractor.entries import BadRecordError

LONGEST = {"title": 5_000, "abstract": 100_000, "affiliation": 100_000}
LONGEST_OTHER = 1_000  # bytes, because these texts become keys, and PostgreSQL indexes no long one
SURELY_SHORT = LONGEST_OTHER // 4  # characters
UNDECODED = "\ufffd"

_PLAIN = bytes(range(32, 127)).translate(None, b"<&")
_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff\ud800-\udfff]")
# UTF-8 that some program took for Windows-1252, as Excel does: "MÃ¼ller".
_MOJIBAKE = re.compile("[Â-ÅÎ-Ñà-ï][\x80-\xbfŒœŠšŸŽžƒˆ˜‚„†‡‰‹›€™]|[ÃÄÅ][‘’“”•–—…]")
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[\w-]+))*\s*/?>"""
_HEADING = re.compile(r"^\s*<((?:\w+:)?title|h[1-4])>\s*(?:abstract|summary)\W{0,3}</\1>", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:\w+:)?(?:p|br|sec|title|div|li|ul|ol|list|list-item|h[1-6]){_ATTRIBUTES}", re.I)
_INLINE = "a|b|i|u|em|strong|span|sub|sup|inf|sc|scp|tt|italic|bold|small|font|math|(?:inline-)?formula|tex(?:-math)?"
_INLINE_TAG = re.compile(rf"</?(?:(?:jats|mml|ns[0-9]):[\w-]+|{_INLINE}){_ATTRIBUTES}", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")


def are_clean(values: Iterable[Any]) -> bool:
    """Most records need no cleaning, and one look at all their texts together shows it."""
    try:
        text = " ".join(values)
    except TypeError:
        return False
    return "  " not in text and text[:1] not in " " and text[-1] != " " and _is_harmless(text)


def clean(value: Any, key: str, has_markup: bool = False) -> str:
    if type(value) is not str:
        return _other(value, key, has_markup)
    check_length(value, key)
    if _is_harmless(value):
        return " ".join(value.split()) if "  " in value else value.strip()
    text = _without_markup(value) if has_markup else value
    if not text.isascii() and _MOJIBAKE.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    text = " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())
    return text if text == value or text.isascii() else clean(text, key)  # one repair may uncover another


def check_length(text: str, key: str) -> None:
    if len(text) <= SURELY_SHORT:
        return
    size, unit = (len(text), "characters") if key in LONGEST else (len(text.encode(errors="replace")), "bytes")
    if size > (longest := LONGEST.get(key, LONGEST_OTHER)):
        raise BadRecordError(f'"{key}" is longer than {longest:,} {unit}')


def is_missing(value: Any) -> bool:
    """pandas writes a missing value as NaN."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


def _is_harmless(text: str) -> bool:
    """Only its characters beyond plain ASCII need a closer look, and few texts have many."""
    odd = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN)
    if not odd:
        return True
    rest = odd.decode("utf-8", "surrogatepass")
    if "<" in rest or UNDECODED in rest or ("&" in rest and ";" in text):
        return False
    return rest.isprintable() and unicodedata.is_normalized("NFC", text) and not _MOJIBAKE.search(rest)


def _other(value: Any, key: str, has_markup: bool) -> str:
    if is_missing(value):
        return ""
    if key == "affiliation" and isinstance(value, list) and all(isinstance(item, str | None) for item in value):
        places = (clean(item, key, has_markup) for item in value)
        return clean("; ".join(dict.fromkeys(filter(None, places))), key)
    if type(value) not in (int, float):
        raise BadRecordError(f'"{key}" must be text')
    return clean(str(value).removesuffix(".0"), key)


def _without_markup(text: str) -> str:
    """Only known tags go, so that "x<y and z>0" stays."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    return _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", _HEADING.sub("", text))) if "<" in text else text
