"""What Wikipedia keeps for its own upkeep, and what says nothing about a subject."""

import re

_CATEGORY = re.compile(
    r"""
    ^(?:All\ .*(?:articles|pages)|(?:Articles|Pages)\ (?!of\b)\w+|Wikipedia\ \w+|WikiProject|Commons\ category
        |CS1|Webarchive|Use\ \w+\ (?:dates|English)|Short\ description|Redirects|Noindexed|CatAutoTOC|Lists?\ of
        |Contents$|Main\ topic|Living\ people$|Year\ of\ (?:birth|death)|Coordinates\ (?:on|not))\b
    |(?:\ stubs|\ templates|\ articles|-related\ lists|\ redirects|[Dd]isambiguation\ pages)$|^Set\ index\ articles
    |(?i:hidden|container|tracking|eponymous|stub|disambiguation|redirected|maintenance)\ categories$
    |\ (?:articles|pages|categories)\ (?:needing|with|by|using|missing|lacking|without)\b
    |^\d{1,4}s?\ (?:BC\ )?(?:births|deaths|introductions|software|neologisms|(?:dis)?establishments\ in|in)\b
    |\ (?:introduced|established|created|invented)\ in\ (?:the\ )?\d|^\d+\w\w-century\ (?:inventions|neologisms)$
    |^\w+\ inventions$|\ words\ and\ phrases$
    """,
    re.VERBOSE,
)
_PAGE = re.compile(r"(?:Lists?|Outline|Timeline|Glossary|Index|Comparison) of |.*\(disambiguation\)$")
# Their members are hidden categories and disambiguation pages, which says so where page_props is not at hand.
MARKERS = "Hidden categories", "All disambiguation pages", "All article disambiguation pages"


def is_noise(title: str, is_category: bool) -> bool:
    return bool(_CATEGORY.search(title) if is_category else _PAGE.match(title))
