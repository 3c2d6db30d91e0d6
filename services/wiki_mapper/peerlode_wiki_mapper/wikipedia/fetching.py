"""The part of Wikipedia that a corpus needs: its terms' pages, their categories, and those categories' neighbours."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from peerlode_wiki_mapper.terms.filters import candidates
from peerlode_wiki_mapper.terms.spelling import is_generic
from peerlode_wiki_mapper.terms.tagging import sentences
from peerlode_wiki_mapper.wikipedia.mediawiki import PREFIX, MediaWiki, Page
from peerlode_wiki_mapper.wikipedia.names import Kind, names, search_key
from peerlode_wiki_mapper.wikipedia.noise import is_noise
from peerlode_wiki_mapper.wikipedia.tables import Tables

LONGEST_TERM = 80  # characters, so that fifty fit in a URL
SEARCHED_SHARE, LEAST_SEARCHES = 0.05, 200  # a search takes a request of its own


def wanted_terms(titles: Iterable[str], most: int) -> dict[str, str]:
    """The commonest candidate terms and nouns: each one's key, and how it is written. No title can have a "#"."""
    uses, written = Counter[str](), dict[str, str]()
    for sentence in (sentence for title in titles for sentence in sentences(title)):
        spans = [(start, end) for start, end, _ in candidates(sentence.tags) if "P" not in sentence.tags[start:end]]
        for span in *spans, *((place, place + 1) for place, tag in enumerate(sentence.tags) if tag == "N"):
            uses[key := sentence.key(*span)] += 1
            if key not in written:
                written[key] = sentence.written(*span)
    kept = (
        key
        for key, _ in uses.most_common()
        if 1 < len(written[key]) <= LONGEST_TERM and "#" not in key and not is_generic(key)
    )
    return {key: written[key] for key, _ in zip(kept, range(most), strict=False)}


def fetch_tables(wikipedia: MediaWiki, terms: dict[str, str], stage: Callable[[str], None]) -> Tables:
    stage("looking up terms")
    spellings = {key: [written, key, PREFIX + written] for key, written in terms.items()}
    found = wikipedia.pages(title for titles in spellings.values() for title in titles)

    stage("searching for other senses")
    plain = {title for title, page in found.items() if not page["is_upkeep"] and not title.startswith(PREFIX)}
    doubtful = [key for key, titles in spellings.items() if " " not in key or plain.isdisjoint(titles)]
    searched = doubtful[: max(int(SEARCHED_SHARE * len(terms)), LEAST_SEARCHES)]
    hits = wikipedia.search(terms[key] for key in searched)
    found |= wikipedia.pages(title for key in searched for title in hits[terms[key]] if _may_mean(key, title))
    found = {asked: page for asked, page in found.items() if not page["is_upkeep"]}
    articles = {asked: page for asked, page in found.items() if not page["title"].startswith(PREFIX)}

    stage("reading categories")
    own = [page["title"].removeprefix(PREFIX) for asked, page in found.items() if asked not in articles]
    categories = _categories(wikipedia, [*own, *(title for page in articles.values() for title in page["categories"])])
    stage("listing subcategories")
    children = wikipedia.subcategories(title for title, page in categories.items() if any(page["size"][1:]))
    stage("reading parents and children")
    parents = {title: page["categories"] for title, page in categories.items()}
    categories |= _categories(
        wikipedia, [title for titles in (*parents.values(), *children.values()) for title in titles]
    )

    links = [(title, parent) for title, page in categories.items() for parent in page["categories"]]
    return Tables(
        pages=[(page["title"], page["summary"]) for page in articles.values()],
        page_categories=[(page["title"], title) for page in articles.values() for title in page["categories"]],
        category_parents=links + [(c, title) for title, listed in children.items() for c in listed if c in categories],
        redirects=[
            (asked, page["title"]) for asked, page in articles.items() if asked.lower() != page["title"].lower()
        ],
        sizes={title: (page["size"][0], page["size"][1]) for title, page in categories.items() if page["size"]},
    )


def _may_mean(key: str, title: str) -> bool:
    return any(name in (key, search_key(key)) for name, _ in names(title, Kind.TITLE))


def _categories(wikipedia: MediaWiki, titles: Sequence[str]) -> dict[str, Page]:
    found = wikipedia.pages(PREFIX + title for title in titles if not is_noise(title, True))
    return {asked.removeprefix(PREFIX): page for asked, page in found.items() if not page["is_upkeep"]}
