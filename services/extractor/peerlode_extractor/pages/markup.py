"""A page's bytes as a tree, or a refusal."""

import re
from collections import Counter
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.page import LARGEST_PAGE, Page

MOST_TAGS = 200_000
DEEPEST = 5_000  # the parser's time grows with the square of the depth
MOST_COPIES = 1_000_000
_OTHER_FILES = {
    b"%PDF": "a PDF file",
    b"%!PS": "a PostScript file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"RIFF": "an image or a recording",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "compressed with gzip",
    b"bplist": "a Safari web archive",
    b"From: <Saved by": "an MHTML archive",
}
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]{0,30})([^<>]*)")
_NEVER_NESTED = word_set("a area br col dd dt hr img input li link meta option p path source td th tr use wbr")
_STYLES = word_set("b big code em font i nobr s small strike strong tt u")


def tree_of(page: Page) -> LexborHTMLParser:
    if len(page.body) > LARGEST_PAGE:
        raise TooLargeError(f"The page is larger than {LARGEST_PAGE // 10**6} MB.")
    for start, kind in _OTHER_FILES.items():
        if page.body.startswith(start):
            raise InvalidError(f"This is {kind}, not an HTML page.")
    text = _text_of(page)
    tags = text.count("<")
    if tags > MOST_TAGS:
        raise TooLargeError(f"The page has more than {MOST_TAGS:,} tags.")
    if tags > 2_000:  # fewer cannot pass either limit
        _check_nesting(text)
    return LexborHTMLParser(text)


def resolved(base: str, link: str) -> str:
    """The link as an absolute URL, if there is a base; "" if it is malformed."""
    try:
        return urljoin(base, urlsplit(link.strip()).geturl())
    except ValueError:
        return ""


def _text_of(page: Page) -> str:
    # Saved and migrated pages keep an old declaration, so valid UTF-8 outranks it. NUL and ESC mark UTF-16 and JIS.
    if b"\0" not in page.body[:100] and b"\x1b$" not in page.body:
        with suppress(UnicodeDecodeError):
            return page.body.decode("utf-8-sig")
    with suppress(LookupError, ValueError):
        return page.body.decode(page.charset or "")
    import chardet

    return page.body.decode(chardet.detect(page.body)["encoding"] or "utf-8", "replace")


def _check_nesting(text: str) -> None:
    unclosed: Counter[str] = Counter()
    styles: set[str] = set()
    depth = open_styles = copies = 0
    for closes, printed, attributes in _TAG.findall(text):
        name = printed.lower()
        step = -bool(unclosed[name]) if closes else name not in _NEVER_NESTED
        unclosed[name] += step
        depth += step
        if name in _STYLES:
            open_styles += step
            styles.add(name + attributes)
        elif not closes:  # the parser opens them again in each later block, but at most three of a kind
            copies += min(open_styles, 3 * len(styles))
        if depth > DEEPEST:
            raise TooLargeError(f"The page nests its elements more than {DEEPEST:,} deep.")
        if copies > MOST_COPIES:
            raise TooLargeError("The page leaves too many formatting tags, such as <font>, unclosed.")
