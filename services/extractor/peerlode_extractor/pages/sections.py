"""Which part of a page each line is in, and which lines may hold a fact. Most of a long page is lists of papers."""

import re
from functools import lru_cache

from peerlode_extractor.pages.document import Line
from peerlode_extractor.pages.names import Name

TOP = "top"
_TITLES = {
    "staff": (
        r"secretar|^admin|\badmin\b|administrative|^assistant$|(?:executive|faculty|personal|my) assistant"
        r"|support staff"
    ),
    "education": (
        r"^(?!.*(?:teaching|outreach|research in)).*(?:educat|degrees?\b|qualifications|academic (?:background"
        r"|history|training))|[學学][歷历]|教育|ausbildung|^formation$"
    ),
    "interests": (
        r"interests?\b|research (?:areas?|topics|fields?|focus|directions?|themes)|areas? of|expertise|^research$"
        r"|keywords|speciali[sz]ation"
    ),
    "contact": r"contact|address|reach me|find me|get in touch|coordinates|^office$|^location$|kontakt",
    "about": (
        r"\babout\b|\bbio|profile|introduction|background|vitae?\b|^cv$|r[eé]sum[eé]|overview|summary|personal"
        r"|current (?:position|appointment)|^(?:position|title|affiliation)s?$"
    ),
    "service": r"service|activities|committee|editor|reviewer|reviewing|membership|societies",
    "teaching": r"teaching|courses?\b|classes|lectures",
    "experience": r"experiences?\b|employment|positions|appointments|career|work history|internships?\b|^work$",
    "people": (
        r"students|alumni|members|advisees|people|\bteam\b|postdocs|graduates|collaborators|supervis|mentees"
        r"|^group$|research group$|advising|mentoring|openings|join"
    ),
    "papers": (
        r"publications?\b|papers|preprints|articles|\bbooks?\b|patents|talks|presentations|journals?\b"
        r"|conferences?\b|manuscripts|scholarly"
    ),
    "news": r"news|updates|what's new|announcements|events|posts|highlights",
    "awards": r"awards?\b|hono(?:u)?rs|grants|funding|prizes|fellowships|scholarships",
    "other": r"projects|links|software$|misc|hobbies|skills",
}
_PATTERNS = [(section, re.compile(pattern)) for section, pattern in _TITLES.items()]
_ANY_TITLE = re.compile("|".join(_TITLES.values()))
ELSEWHERE = frozenset(("papers", "news", "people", "teaching", "awards", "service"))
_OWN = frozenset(("education", "interests", "contact", "about", "staff"))

# Lines are searched as ASCII words, without full stops, and with 0 for each digit.
_PLAIN = bytes(
    ord(char.lower()) if char.isalpha() or char == "@" else 48 if char.isdigit() else 32
    for char in map(chr, range(128))
).ljust(256)
_ANYWHERE = frozenset(b"email phone telephone tel fax address room earned obtained defended interests".split())
_FACTS = _ANYWHERE | frozenset(
    b"phd ph dphil doctorate doctoral ms msc ma meng mtech mphil master masters bs bsc ba beng btech bachelor sb "
    b"bachelors dipl sc mba bse mse eng president scholar associate works studies expertise research laboratory "
    b"degree degrees diploma diplom undergraduate professor lecturer researcher scientist engineer fellow postdoc "
    b"postdoctoral student candidate director university universitat universite universidad univ institute department "
    b"dept college office mail voice building hall street avenue road interested focuses focus am im dot homepage "
    b"website 00000".split()
)
_BIOGRAPHY = re.compile(
    r"I(?: a|['’])m (?:currently )?an? |I (?:received|obtained|earned|completed|got) my "
    r"|([^,:]{2,40}?) (?:is (?:currently )?(?:an?|the|Professor)|holds|(?:received|obtained|earned) (?:his|her|the|a)) "
)
_FIRST_LINES = 25


def sections_of(lines: list[Line], name: Name) -> list[str]:
    found, section, level, staff_until = [], TOP, 0, 0
    for place, line in enumerate(lines):
        title, has_colon, rest = line.text[:200].partition(":")
        is_title = not rest and (line.heading or (not line.linked and len(title) < 45 and title.count(" ") < 5))
        if "menu" not in line.hints and (is_title or (has_colon and len(title) < 30)):
            is_marked = bool(line.heading or line.bold or has_colon or title.isupper())
            titled = titled_as(title) if is_marked or (title.count(" ") < 2 and not _is_in_menu(lines, place)) else ""
            if titled == "staff":
                staff_until = place + 8
            elif is_title and is_marked and name.named_in(title) > 0.7 and (line.heading or section == TOP):
                section, level, staff_until = TOP, 0, 0
            elif titled and (is_title or titled in ("education", "interests")):
                section, level, staff_until = titled, line.heading, 0
            elif line.heading and line.heading <= level and section != TOP:
                section, staff_until = "other", 0
        own = "about" if section in ELSEWHERE and _introduces(line.text, name) else section
        found.append("footer" if "footer" in line.hints else "staff" if place < staff_until else own)
    return found


def _is_in_menu(lines: list[Line], place: int) -> bool:
    """A title has something under it, where an entry of a menu has other entries beside it."""
    beside = lines[max(0, place - 1) : place] + lines[place + 1 : place + 2]
    return "item" in lines[place].hints or any(len(line.text) < 25 and titled_as(line.text) for line in beside)


def _introduces(text: str, name: Name) -> bool:
    """Whether a paragraph is a biography, under whatever heading."""
    opening = len(text) > 100 and _BIOGRAPHY.match(text)
    return bool(opening and (not opening[1] or opening[1] in ("He", "She") or name.named_in(opening[1])))


def worth_reading(lines: list[Line], sections: list[str]) -> list[int]:
    """The first lines, those with a telling word, and their neighbours."""
    kept: set[int] = set()
    opening, run = _FIRST_LINES, 0
    for place, (line, section) in enumerate(zip(lines, sections, strict=True)):
        run = run + 1 if place and section == sections[place - 1] else 0
        plain = line.text.encode("ascii", "ignore").translate(_PLAIN, b".'")
        words = plain.split()
        is_contact = b"@" in plain or b"000 000 0000" in plain or b"000  000 0000" in plain
        is_contact |= b" 00000 0000" in plain or line.text.startswith("+") or b" dot " in plain
        if section in ELSEWHERE:
            is_telling = is_contact or not _ANYWHERE.isdisjoint(words) or _is_biography(plain)
        elif "menu" in line.hints and line.linked:
            is_telling = is_contact
        else:
            opening -= len(words) > 1 or not line.linked
            is_telling = is_contact or opening > 0 or (section in _OWN and run < 20) or not _FACTS.isdisjoint(words)
        if is_telling:
            kept.add(place)
            reach = range(max(0, place - 2), min(len(lines), place + 3))
            kept.update(near for near in reach if len(lines[near].text) < 80 and "menu" not in lines[near].hints)
    return sorted(kept)


def _is_biography(plain: bytes) -> bool:
    return b" am a" in plain or b"is currently" in plain or (b"received" in plain and b" from " in plain)


@lru_cache(maxsize=1 << 12)
def titled_as(title: str) -> str:
    """The section that a title opens, if any."""
    title = title.lower().strip()
    if (
        len(title) > 60
        or not _ANY_TITLE.search(title)
        or re.search(r"universit|department|school|institut|professor", title)
    ):
        return ""
    return next(section for section, pattern in _PATTERNS if pattern.search(title))
