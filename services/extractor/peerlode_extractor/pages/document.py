"""A page as a reader sees it: lines of text with their place in the layout, images and links."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from peerlode_extractor.pages import emails
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.markup import resolved, tree_of
from peerlode_extractor.pages.metadata import Metadata, metadata_of
from peerlode_extractor.pages.page import Page
from peerlode_extractor.pages.pictures import Image, image_of

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {*_HEADINGS} | word_set(
    "address article aside blockquote caption center dd details dir div dl dt fieldset figcaption figure footer form "
    "header hr li main menu nav ol p pre section summary table td th tr ul"
)
_UNSEEN = {"style", "svg", "template", "select", "textarea", "title", "iframe", "-comment", "rt", "del", "s", "strike"}
_TAG_HINTS = {"nav": "menu", "footer": "footer", "address": "contact", "li": "item", "td": "cell", "pre": "pre"}
# What class names, ids and microdata say an element is.
_HINTS = {
    "profile": r"profile|avatar|author(?!s)|portrait|headshot|photo|\bbio|about|intro|vcard|h-card|\bme\b|circle",
    "contact": r"contact",
    "address": r"address|location|\badr\b|map-marker|map-pin|office|postal|building",
    "education": r"\bedu|graduation|degree|alumniof",
    "position": r"position|job-?title|\brole|designation|subtitle|tagline",
    "affiliation": r"affiliation|organi[sz]ation|\borg\b|works-?for|employer|institution|department",
    "phone": r"phone|\btel\b",
    "fax": r"fax|printer",
    "email": r"mail|envelope",
    "interests": r"interest|expertise",
    "news": r"news|\bposts\b|announce",
    "papers": r"\bpubs?\b|publication|paper|bibliograph",
    "people": r"\bteam|member|people|student|alumni\b",
    "logo": r"logo|icon|badge|brand|banner",
    "menu": r"^(?:\S+ )?(?:nav|navbar|menu|breadcrumbs?|dropdown-menu|layout-menu|navigation)(?: |$)",
    "footer": r"footer",
}
_HINT_PATTERNS = [(hint, re.compile(pattern)) for hint, pattern in _HINTS.items()]
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ue000-\uf8ff]")
_AT_SIGN = re.compile(r"(?:^|/)at(?:[-_]?(?:sign|symbol))?\.(?:gif|png|jpg)$", re.IGNORECASE)
_LABELS = {"email", "e-mail", "mail", "phone", "tel", "fax", "office", "address"}
_LONGEST_PATH = 40


class Link(NamedTuple):
    href: str
    text: str
    line: int


@dataclass(slots=True)
class Line:
    text: str
    path: tuple[int, ...] = ()  # the blocks around it, outermost first
    hints: frozenset[str] = frozenset()
    heading: int = 0  # 1 to 6
    bold: bool = False  # all of it
    linked: bool = False  # all of it
    breaks: int = 1  # line breaks and block edges before it
    images: list[Image] = field(default_factory=list)


@dataclass
class Document:
    url: str = ""
    base: str = ""
    lines: list[Line] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    metadata: Metadata = field(default_factory=Metadata)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines if line.text)


def document_of(page: Page) -> Document:
    tree = tree_of(page)
    declared = tree.css_first("base[href]")
    base = resolved(page.url, declared.attributes["href"] or "") if declared else ""
    layout = _Layout(Document(page.url, base or resolved("", page.url), metadata=metadata_of(tree)))
    if tree.body:
        layout.walk(tree.body)
    return layout.document


def tidy(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


@lru_cache(maxsize=1 << 12)
def _hints(names: str) -> frozenset[str]:
    names = names.lower().replace("_", "-").strip()
    return frozenset(hint for hint, pattern in _HINT_PATTERNS if pattern.search(names))


class _Style(NamedTuple):
    path: tuple[int, ...] = ()
    hints: frozenset[str] = frozenset()
    heading: int = 0
    bold: bool = False
    href: str | None = None


class _Layout:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._pieces: list[str] = []
        self._line = Line("")
        self._blocks = 0

    def walk(self, body: LexborNode) -> None:
        stack: list[tuple[Iterator[LexborNode], _Style, bool]] = [(body.iter(include_text=True), _Style(), True)]
        while stack:
            children, style, is_block = stack[-1]
            for node in children:
                tag = node.tag or "-comment"
                if tag == "-text":
                    self._write_text(node.text_content or "", style)
                elif tag == "br":
                    self._break()
                elif tag == "script":
                    self._write(emails.written_by(node.text()), style)
                elif tag not in _UNSEEN and (inner := self._enter(node, tag, style)):
                    stack.append((node.iter(include_text=True), inner, tag in _BLOCKS))
                    break
            else:
                stack.pop()
                if is_block:
                    self._break()
        if self._line.images:
            self.document.lines.append(self._line)

    def _enter(self, node: LexborNode, tag: str, style: _Style) -> _Style | None:
        """The style of the element's content, or None if that is not to be read."""
        path, hints, heading, bold, href = style
        if tag in _BLOCKS:
            self._break()
            self._blocks += 1
            path, heading = (*path[:_LONGEST_PATH], self._blocks), _HEADINGS.get(tag, heading)
            if tag in _TAG_HINTS:
                hints |= {_TAG_HINTS[tag]}
        if attributes := node.attributes:
            get = attributes.get
            own = _hints(f"{get('class') or ''} {get('id') or ''} {get('itemprop') or ''}"[:200])
            hints |= own
            if tag == "a" and (href := get("href")):
                self.document.links.append(Link(href.strip(), _label(node, attributes), len(self.document.lines)))
            if scrambled := get("data-cfemail"):
                self._write(emails.unscrambled(scrambled), style)
                return None
            css = get("style") or ""
            if tag not in _BLOCKS and css and _HIDDEN.search(css):
                return None
            if tag == "img" or "url(" in css:
                self._add_image(image_of(attributes, own, hints, href), style)
            elif own and tag not in _BLOCKS:  # an icon says what follows it
                self._line.hints |= own - {"logo"}
        return _Style(path, hints, heading, bold or tag in ("b", "strong", "th", "dt"), href)

    def _add_image(self, image: Image, style: _Style) -> None:
        if self._pieces and (image.alt.strip("[]() ").lower() in ("@", "at") or _AT_SIGN.search(image.src[-40:])):
            self._write("@", style)
        elif image.src:
            self._line.images.append(image)

    def _write_text(self, text: str, style: _Style) -> None:
        if "pre" in style.hints:
            *whole, text = text.split("\n")
            for line in whole:
                self._write(line, style)
                self._break()
        self._write(text, style)

    def _write(self, text: str, style: _Style) -> None:
        if not text or text.isspace():
            if text and self._pieces:
                self._pieces.append(" ")
            return
        # Style sheets set inline elements on lines of their own: <span>Professor</span><span>Physics</span>.
        if self._pieces and text[0].isupper() and (last := self._pieces[-1])[-1].islower() and len(last) > 3:
            self._break()
        if self._pieces and self._pieces[-1].lower() in _LABELS:
            self._pieces.append(" ")
        line = self._line
        if not self._pieces:
            line.path, line.heading, line.bold, line.linked = style.path, style.heading, True, True
            line.hints |= style.hints
        if len(text.strip()) > 1:
            line.bold &= style.bold
            line.linked &= style.href is not None
        self._pieces.append(text)

    def _break(self) -> None:
        if self._pieces and (text := tidy("".join(self._pieces))):
            self._line.text = text
            self.document.lines.append(self._line)
            self._line = Line("")
        else:
            self._line.breaks += 1
        self._pieces.clear()


def _label(link: LexborNode, attributes: Mapping[str, str | None]) -> str:
    return link.text()[:200].strip() or attributes.get("title") or attributes.get("aria-label") or ""
