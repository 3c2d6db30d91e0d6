"""Pages of made-up people, in the layouts of today's web and of 2008's. A seed always gives the same page."""

from random import Random

from peerlode_extractor.pages.document import document_of
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import Page
from peerlode_extractor.pages.pictures import Image, Pixels
from peerlode_extractor.pages.training.examples import Example
from peerlode_extractor.pages.training.generated import layouts
from peerlode_extractor.pages.training.generated.people import Person

PAGES = 240


def generated(count: int = PAGES) -> list[Example]:
    """So many homepages, and half as many pages that name a person and are not about them."""
    found = []
    for seed in range(count):
        person = Person(Random(seed))
        document = document_of(Page(person.url, layouts.homepage(person).encode()))
        for image in (image for line in document.lines for image in line.images if seed % 5 < 2):
            image.pixels = _pixels(person, image)
        name, site = Name.of(person.name), f"generated-{seed}"
        found.append(Example(document, name, site, person.labels, frozenset({"homepage"}), is_generated=True))
        if seed % 2:
            url, markup = layouts.other_page(person)
            found.append(
                Example(document_of(Page(url, markup.encode())), name, site, is_homepage=False, is_generated=True)
            )
    return found


def _pixels(person: Person, image: Image) -> Pixels:
    """No labelled page comes with its images, so these are assumed: the detector finds 85% of faces, and few others."""
    random, shows = person.random, person.shown.get(image.src, "logo")
    width = random.randint(120, 1200) if shows != "logo" else random.randint(40, 500)
    ratio = random.uniform(0.8, 1.5) if shows == "portrait" else random.uniform(0.15, 1.1)
    is_drawn = shows == "logo" or (shows == "figure" and random.random() < 0.6)
    colours = random.randint(2, 1500) if is_drawn else random.randint(4000, 50_000)
    is_small_palette = image.format == "gif" or random.random() < 0.05
    faces = random.randint(2, 9) if shows == "group" else int(random.random() < (0.85 if shows == "portrait" else 0.03))
    size = (width, int(width * ratio))
    return Pixels(
        *size, image.format, min(colours, 256) if is_small_palette else colours, 8 if is_small_palette else 24, faces
    )
