"""The three steps of the paper's section 4.2: identify the page, make tokens of it, and tag them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from peerlode_core.errors import PeerlodeError
from peerlode_extractor.pages import identification, links
from peerlode_extractor.pages.candidates import candidates_of, family_of
from peerlode_extractor.pages.candidates.candidate import Candidate
from peerlode_extractor.pages.document import Document, document_of
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import PROPERTIES, Fetch, Page, Profile, Value
from peerlode_extractor.pages.pictures import pixels_of
from peerlode_extractor.pages.tagging import Tagged
from peerlode_extractor.pages.trees import Trees
from peerlode_extractor.pages.weights import Models

LEAST_CONFIDENCE = 0.35
MOST_IMAGES = 3
_ABOUT = 0.1  # probabilities that differ by less are alike
_CONTACT = "email", "phone", "fax", "address"
_DEGREES = tuple(prop for prop in PROPERTIES if "_" in prop)


class Extractor:
    def __init__(self, models: Path | Models | None = None) -> None:
        self._models = models if isinstance(models, Models) else Models.load(models)

    def extract(self, page: Page, name: str, fetch: Fetch | None = None) -> Profile:
        """`fetch` is asked for a few images, and for a contact page and a CV if facts are missing."""
        person, document = Name.of(name), document_of(page)
        tagged = Tagged.by_rules(document, person).by(self._models.crf)
        candidates = candidates_of(tagged)
        if fetch and _look_at(tagged, candidates.get("photo", []), fetch):
            tagged = tagged.by(self._models.crf)
            candidates = candidates_of(tagged)
        values, texts = values_of(tagged, candidates, self._models.judges), [document.text]
        if homepage := links.homepage_of(document, person, tagged.declared.get("homepage", "")):
            values["homepage"] = homepage
        for other in _linked(document, person, values, fetch) if fetch else ():
            tagged = Tagged.by_rules(other, person).by(self._models.crf)
            found = values_of(tagged, candidates_of(tagged), self._models.judges)
            values = {prop: value for prop, value in found.items() if prop != "photo"} | values
            texts.append(other.text)
        ordered = {prop: values[prop] for prop in PROPERTIES if prop in values}
        return Profile(ordered, "\n".join(texts), tuple(links.leading_to(links.PAPERS, document)))

    def rank(self, candidates: Sequence[Page], name: str) -> list[tuple[Page, float]]:
        """The homepages and introducing pages of people of that name, each with its probability, likeliest first."""
        person = Name.of(name)
        scored = [(page, self._probability(page, person)) for page in candidates]
        return sorted((pair for pair in scored if pair[1] >= 0.5), key=lambda pair: -pair[1])

    def _probability(self, page: Page, name: Name) -> float:
        document = _readable(page)
        if not document or not identification.is_headed_by(document, name):
            return 0.0
        svm = self._models.pages if page.url else self._models.pages_without_url
        return svm.probability(identification.features_of(document, name))


def values_of(
    tagged: Tagged, candidates: Mapping[str, list[Candidate]], judges: Mapping[str, Trees]
) -> dict[str, Value]:
    found = {}
    for prop, rivals in candidates.items():
        probabilities = judges[family_of(prop)].probabilities([candidate.features for candidate in rivals]).tolist()
        scored = [
            pair for pair in zip(probabilities, rivals, strict=True) if pair[0] >= LEAST_CONFIDENCE and pair[1].text
        ]
        if scored:
            confidence, best = _best(prop, scored)
            source, evidence = tagged.reading.document.url, best.quoted(tagged.reading)
            found[prop] = Value(best.text, round(confidence, 3), source, evidence)
    return found


def _best(prop: str, scored: list[tuple[float, Candidate]]) -> tuple[float, Candidate]:
    """Of values that are about as likely, a university says more than its department, and a name more than its part."""
    top, best = max(
        scored, key=lambda pair: pair[0] + _ABOUT * pair[1].features.get("seat", 0) * (prop == "affiliation")
    )
    slack = 25 if family_of(prop) in ("address", "affiliation", "university") else 0
    fuller = [pair for pair in scored if pair[0] > top - _ABOUT and best.text in pair[1].text]
    fuller = [pair for pair in fuller if len(pair[1].text) <= len(best.text) + slack]
    return max(fuller, key=lambda pair: (len(pair[1].text), pair[0]))


def _readable(page: Page | None) -> Document | None:
    try:
        return document_of(page) if page else None
    except PeerlodeError:
        return None


def _look_at(tagged: Tagged, photos: list[Candidate], fetch: Fetch) -> bool:
    """Gives the likeliest images their pixels, and says whether any could be had."""
    seen = False
    for photo in [photo for photo in photos if photo.span and photo.rule > -1 and photo.text][:MOST_IMAGES]:
        if photo.span and (page := fetch(photo.text)) and (pixels := pixels_of(page.body)):
            images = tagged.reading.images
            images[photo.span.start], seen = replace(images[photo.span.start], pixels=pixels), True
    return seen


def _linked(document: Document, name: Name, values: Mapping[str, Value], fetch: Fetch) -> Iterator[Document]:
    """A department's contact page does not name the person, and is not read."""
    wanted = [
        kind for kind, props in ((links.CONTACT, _CONTACT), (links.VITA, _DEGREES)) if values.keys() < {*values, *props}
    ]
    for url in dict.fromkeys(url for kind in wanted for url in links.leading_to(kind, document)[:1]):
        other = _readable(fetch(url))
        if other and name.named_in(f"{other.metadata.title} {other.text[:500]}") > 0.7:
            yield other
