"""E-mail addresses, however a page hides them from robots."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from peerlode_core.text import STOP_WORDS
from peerlode_extractor.pages.names import Name

_OPEN, _CLOSE = r"""[\[({<"'“‘*_|/⟨【«-]{1,2}""", r"""[\])}>"'”’*_|/⟩】»-]{1,2}"""
_AT = re.compile(
    (
        rf" ?(?:{_OPEN} ?(?:at|@|#|a-t|at sign|αt) ?{_CLOSE}|@|\(a\)|\[a\]|(?-i:(?<=[a-z0-9])AT(?=[a-z]))"
        rf"|(?<= )at(?=[ {{(\[])|#) ?"
    ),
    re.IGNORECASE,
)
_DOT = rf"(?: ?{_OPEN} ?(?:dot|dt|\.|point|punkt) ?{_CLOSE} ?| (?:dot|dt|\.) |(?-i:DOT)|\.)"
_ENDING = r"(?:edu|com|org|net|gov|mil|int|info|name|dev|tech|eus|cat|science|[a-z]{2})"
_LETTER = r"(?:(?![-_]{1,2}dot[-_])[a-z0-9-])"
_HOST = re.compile(
    rf"[{{(\[]?(?:{_LETTER}{{1,40}}[}})\]]?{_DOT}){{1,6}}{_ENDING}(?![\w/]|\.\w|-\w)"
    r"|(?-i:(?:[a-z]{2,20}[ .]){1,3}(?:edu|com|ac uk))\b(?!\.\w)|gmail\b(?!\.\w)",
    re.IGNORECASE,
)
_PLACEHOLDER = r"""[\[({<"“$]?(?:my[ _-]?)?(?:first|last|given|family|sur)[ _-]?(?:name|initial)[\])}>"”]?"""
_PART = rf"(?:(?:{_PLACEHOLDER})|[\[{{<](?:first|last)[\]}}>]|(?![-_]{{1,2}}dot[-_])[a-z0-9_+-])"
_USER = re.compile(rf"(?<![\w.+-]){_PART}(?:{_DOT}?{_PART}){{0,63}}[}}\"”]?$", re.IGNORECASE)
_NAME_PART = re.compile(rf"{_PLACEHOLDER}|[\[{{<]?\b(?:first|last)\b[\]}}>]?", re.IGNORECASE)
_DOTS = re.compile(_DOT, re.IGNORECASE)
_FILLER = re.compile(r"[._-]?(?:no_?-?spam|remove_?-?(?:this|me))", re.IGNORECASE)
_MAYBE = re.compile(r"\.[a-z]|dot|edu|com|gmail", re.IGNORECASE)
_VALID = re.compile(r"[\w+'-]+(?:\.[\w+'-]+)*@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}", re.IGNORECASE | re.ASCII)
_STRING = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')"""
_VARIABLE = re.compile(rf"\b(\w{{1,30}}) ?= ?({_STRING}) ?[;,\n]")
_SUM = re.compile(rf"(?:{_STRING}|\b\w{{1,30}})(?: ?\+ ?(?:{_STRING}|\w{{1,30}})){{1,30}}")
_TERM = re.compile(rf"{_STRING}|\w+")


def addresses_in(text: str, name: Name) -> Iterator[tuple[int, int, str]]:
    """Each address with its start and end in the text."""
    if "@" not in text and not _MAYBE.search(text):
        return
    end = 0
    for at in _AT.finditer(text):
        host = _HOST.match(text, at.end(), at.end() + 120)
        user = host and at.start() > end and _USER.search(text, max(end, at.start() - 64), at.start())
        if not host or not user:
            continue
        is_prose = at[0] == " at " and (user[0].lower() in STOP_WORDS or host[0].startswith("www"))
        local = _NAME_PART.sub(lambda found: _filled(found[0].lower(), name), _DOTS.sub(".", user[0])).rstrip('}"”')
        domain = re.sub(r"[{}()\[\]]", "", _DOTS.sub(".", host[0])).replace(" ", ".").lower()
        domain += ".com" * (domain == "gmail")
        address = f"{_FILLER.sub('', local).strip('.')}@{_FILLER.sub('', domain).strip('.')}"
        if not is_prose and _VALID.fullmatch(address):
            end = host.end()
            yield user.start(), end, address


def linked_by(href: str, name: Name) -> str:
    """The address that a link writes to, or ""."""
    if "/email-protection#" in href:
        return unscrambled(href.rpartition("#")[2])
    if href[:7].lower() != "mailto:":
        return ""
    target = html.unescape(unquote(href[7:500].partition("?")[0])).strip()
    return target if _VALID.fullmatch(target) else next((found for _, _, found in addresses_in(target, name)), "")


def unscrambled(digits: str) -> str:
    """Cloudflare's protection: hexadecimal bytes, each XORed with the first."""
    if not re.fullmatch(r"(?:[0-9a-fA-F]{2}){2,200}", digits):
        return ""
    key, *rest = bytes.fromhex(digits)
    found = _VALID.match(bytes(byte ^ key for byte in rest).decode("latin-1"))
    return found[0] if found else ""


def written_by(script: str) -> str:
    """The address that a short script puts together from strings, or "". The script is never run."""
    if len(script) > 2000 or not ("@" in script or "&#64" in script):
        return ""
    values = {variable: string[1:-1] for variable, string in _VARIABLE.findall(script)}
    for terms in map(_TERM.findall, _SUM.findall(script)):
        text = "".join(term[1:-1] if term[0] in "\"'" else values.get(term, " ") for term in terms)
        if found := _VALID.search(html.unescape(text)[:300]):
            return f" {found[0].strip(chr(39))} "
    return ""


def _filled(placeholder: str, name: Name) -> str:
    part = name.given if "first" in placeholder or "given" in placeholder else name.family
    return part[:1] if "initial" in placeholder else part
