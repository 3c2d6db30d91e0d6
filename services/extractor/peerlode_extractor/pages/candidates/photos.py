"""The person's portrait, among a page's logos, figures and other people."""

import re
from collections import Counter
from collections.abc import Iterator

from peerlode_extractor.pages.candidates.candidate import Candidate, place_of_line
from peerlode_extractor.pages.features import image_features
from peerlode_extractor.pages.markup import resolved
from peerlode_extractor.pages.pictures import Image
from peerlode_extractor.pages.reading import Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged

_KINDS = {"name": 1.5, "portrait": 0.9, "ornament": -1.3, "": 0.0}
_STAND_IN = re.compile(r"default|placeholder|no.?(?:photo|image|picture|avatar)|silhouette|anonymous|generic|spacer")


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    uses = Counter(image.src for line in reading.document.lines for image in line.images)
    for order, (at, image) in enumerate(reading.images.items()):
        if _STAND_IN.search(image.filename) and reading.name.resembles(image.filename) < 1:
            continue
        line, span = reading.line_at[at], Span(at, at + 1)
        features = place_of_line(reading, line) | {
            "crf": tagged.probability("photo", span),
            "images_before": order,
            "uses": uses[image.src],
            "beside": len(reading.line(at).images),
            "from_name": min((abs(line - other) for other in reading.name_lines), default=50),
        }
        found = _candidate(tagged, image, features, span, line)
        found.rule -= 0.15 * min(order, 5) + (reading.sections[line] in ELSEWHERE) + 0.6 * (uses[image.src] > 2)
        found.rule += 0.4 * (features["from_name"] < 4)
        yield found
    if "photo" in tagged.declared and tagged.declared["photo"] not in uses:
        found = _candidate(tagged, Image(tagged.declared["photo"]), {"declared": 1}, None, -1)
        found.evidence = f"JSON-LD: {tagged.declared['photo']}"
        yield found


def _candidate(tagged: Tagged, image: Image, features: dict[str, float], span: Span | None, line: int) -> Candidate:
    document, name = tagged.reading.document, tagged.reading.name
    facts, (width, height) = image_features(image, name), image.size
    shared = (document.metadata.tags.get("og:image", ""), tagged.declared.get("photo", ""))
    features |= {f"{fact}={value}": 1 for fact, value in facts.items() if value and fact not in ("file", "alt")}
    features |= {f"own={hint}": 1 for hint in image.own_hints} | {f"around={hint}": 1 for hint in image.hints}
    features |= {
        "width": width,
        "height": height,
        "likeness": name.resembles(image.filename),
        "alt_named": name.named_in(image.alt),
        "alt_length": len(image.alt),
        "is_link": bool(image.href),
        "links_away": bool(image.href and "//" in image.href),
        "shared": bool(image.filename) and any(image.filename in url.lower() for url in shared),
    }
    score = _KINDS[facts["file_is"]] + 0.7 * _KINDS[facts["alt_is"]] + 0.6 * ("profile" in image.hints) - 0.3
    score += (
        {"jpeg": 0.5, "svg": -1.5, "other": -0.4}.get(image.format, 0)
        - ("logo" in image.own_hints)
        - (facts["size"] == "1")
    )
    score += {"": 0, "1": 2, "0": -1, "2": -0.5}[facts["face"]] - 1.2 * (facts["ratio"] in ("0", "5"))
    score -= 0.8 * (facts["folder_is"] == "ornament")
    evidence = f'<img src="{image.src}" alt="{image.alt}">'
    return Candidate("photo", resolved(document.base, image.src), score, features, span, line, evidence)
