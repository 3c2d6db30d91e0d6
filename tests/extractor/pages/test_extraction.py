import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from peerlode_extractor.pages.page import Page
from peerlode_extractor.pages.pictures import pixels_of

HOMEPAGE = (Path(__file__).parents[3] / "examples/homepage.html").read_text("utf-8")
TOP = "<title>Ada Quillfeather</title><h1>Ada Quillfeather</h1>"
URL = "https://cs.example.edu/~ada/"


def degrees(values):
    return {prop: text for prop, text in values.items() if "_" in prop}


def png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def portrait():
    """A drawing that has a face's light and shade, and a photograph's many colours."""
    image = Image.new("RGB", (200, 240), (70, 80, 100))
    draw = ImageDraw.Draw(image)
    draw.ellipse((50, 50, 150, 185), (225, 185, 160))
    for left in 68, 110:
        draw.ellipse((left, 98, left + 22, 110), (50, 35, 30))
        draw.rectangle((left - 3, 89, left + 25, 93), (80, 55, 40))
    draw.ellipse((90, 130, 110, 137), (150, 110, 95))
    draw.ellipse((80, 150, 120, 158), (130, 70, 70))
    grain = np.random.default_rng(0).integers(0, 20, (240, 200, 3), np.uint8)
    return png(Image.fromarray(np.asarray(image.filter(ImageFilter.GaussianBlur(3))) + grain))


def test_every_property_comes_with_its_confidence_source_and_text(extractor):
    profile = extractor.extract(Page(URL, HOMEPAGE.encode()), "Quillfeather, Ada")
    assert {prop: value.text for prop, value in profile.values.items()} == {
        "photo": URL + "images/ada.jpg",
        "position": "Associate Professor",
        "affiliation": "Tarnmouth University",
        "address": "Room 412, Lovell Hall, 12 Harbour Street, Tarnmouth, OR 97000",
        "phone": "+1 (541) 555-0142",
        "fax": "+1 (541) 555-0199",
        "email": "quillfeather@cs.example.edu",
        "homepage": URL,
        "interests": "graph algorithms; information retrieval; digital libraries",
        "phd_university": "Marlow Institute of Technology",
        "phd_major": "Computer Science",
        "phd_date": "2012",
        "ms_university": "Universität Köslingen",
        "ms_major": "Mathematics",
        "ms_date": "2007",
        "bs_university": "Universität Köslingen",
        "bs_major": "Mathematics",
        "bs_date": "2005",
    }
    assert all(0.5 < value.confidence <= 1 and value.source == URL for value in profile.values.values())
    assert profile.values["email"].evidence == "E-mail: quillfeather [at] cs [dot] example [dot] edu"
    assert "Milo Farrowgate" in profile.text
    assert profile.publications == (URL + "publications.html",)


@pytest.mark.parametrize(
    "body",
    [
        (
            "<p>From 2010 to 2016 I was a Professor at Elderglen University. I am now a Research Scientist at "
            "Norvane Labs."
        ),
        "<p>Professor Ivo Brandreth of Elderglen University was my advisor. I am a Research Scientist at Norvane Labs.",
        "<h2>Experience</h2><ul><li>2010-2016: Professor, Elderglen University"
        "<li>2016-present: Research Scientist, Norvane Labs</ul>",
        "<p>Research Scientist, Norvane Labs<h2>Alumni</h2><p>Milo Farrowgate, now Professor at Elderglen University",
    ],
)
def test_the_current_post_is_not_a_former_one_or_another_persons(read, body):
    values = read(TOP + body)
    assert (values["position"], values["affiliation"]) == ("Research Scientist", "Norvane Labs")


def test_absent_facts_stay_absent(read):
    assert read(
        TOP + "<p>I am a PhD student in Physics at Tarnmouth University, advised by Professor Ivo Brandreth."
        "<p>My personal interests include sailing, chess and pottery."
        "<h2>News</h2><p>May 2024: Milo Farrowgate received his M.S. from Elderglen University."
        "<footer><img src=logo.png>Write to webmaster@example.edu. ISBN 978-3-16-148410-0</footer>"
    ) == {"position": "PhD student", "affiliation": "Tarnmouth University"}


@pytest.mark.parametrize(
    "entry",
    [
        "<li>{0} in {1}, {2}, {3}",
        "<li><b>{2}</b><br>{0}, {1}<br>1990 – {3}",
        "<li><div>{3}</div><div>{0} in {1}</div><div>{2}</div>",
        "<li><table><tr><td>{3}<td>{2}<td>{1}<td>{0}</table>",
    ],
)
def test_each_degree_keeps_its_own_university_major_and_year(read, entry):
    rows = {
        "phd": ("PhD", "Physics", "Elderglen University", "2003"),
        "bs": ("BSc", "Chemistry", "Marlow College", "1997"),
    }
    values = read(TOP + "<h2>Education</h2><ul>" + "".join(entry.format(*row) for row in rows.values()))
    parts = "major", "university", "date"
    assert degrees(values) == {
        f"{level}_{part}": row[at] for level, row in rows.items() for at, part in enumerate(parts, 1)
    }


@pytest.mark.parametrize(
    "printed",
    [
        "ada.quillfeather@example.edu",
        "ada dot quillfeather at example dot edu",
        "ada (DOT) quillfeather (AT) example (DOT) edu",
        "ada.quillfeather[@]example.edu",
        "firstname.lastname@example.edu",
        "{first name}.{last name} at example.edu",
        "ada.quillfeather at example edu",
        "ada.quillfeather@NOSPAMexample.edu",
        "ada.quillfeather&#64;example&#46;edu",
        "ada.quillfeather<img src=at.gif>example.edu",
        "ada.quillfeather@<span style='display: none'>not.</span>example.edu",
        "<a href='mailto:ada.quillfeather%40example.edu?subject=Hello'>write</a>",
        "<img src=mail.png alt='ada.quillfeather at example.edu'>",
        "<script>var u = 'ada.quillfeather'; document.write(u + '@' + 'example.edu')</script>",
        f"<a data-cfemail='2a{bytes(c ^ 42 for c in b'ada.quillfeather@example.edu').hex()}'>[email protected]</a>",
    ],
)
def test_hidden_addresses_are_spelt_out(read, printed):
    assert read(f"{TOP}<p>Email: {printed}")["email"] == "ada.quillfeather@example.edu"


@pytest.mark.parametrize(("name", "is_hers"), [("Ada Quillfeather", True), ("Milo Farrowgate", False)])
def test_json_ld_counts_only_for_the_person_it_names(read, name, is_hers):
    person = {"@type": "Person", "name": name, "jobTitle": "Lecturer", "worksFor": [{"name": "Norvane Labs"}]}
    script = json.dumps({"@graph": [person | {"telephone": "+44 20 7946 0000", "email": "mailto:aq@example.edu"}]})
    facts = {
        "position": "Lecturer",
        "affiliation": "Norvane Labs",
        "phone": "+44 20 7946 0000",
        "email": "aq@example.edu",
    }
    assert read(f"<script type='application/ld+json'>{script}</script>{TOP}") == (facts if is_hers else {})


def test_linked_pages_of_the_same_site_fill_the_gaps(extractor):
    site = {
        URL + "reach.html": TOP + "<h2>Contact</h2><p>Phone: (541) 555-0142",
        URL + "cv.html": TOP + "<p>Lecturer<h2>Education</h2><p>Ph.D., Elderglen University, 2003",
    }
    links = "/contact", "https://elsewhere.example/contact", "contact.pdf", "reach.html"
    markup = TOP + "<p>Professor</p><a href=cv.html>CV</a>" + "".join(f"<a href={link}>Contact</a>" for link in links)
    values = extractor.extract(
        Page(URL, markup.encode()), "Ada Quillfeather", lambda url: Page(url, site[url].encode())
    ).values
    assert {prop: (values[prop].text, values[prop].source) for prop in ("position", "phone", "phd_date")} == {
        "position": ("Professor", URL),
        "phone": ("(541) 555-0142", URL + "reach.html"),
        "phd_date": ("2003", URL + "cv.html"),
    }


def test_a_departments_contact_page_is_not_the_persons(read):
    office = b"<title>Contact the department</title><p>Phone: (541) 555-0100"
    assert "phone" not in read(TOP + "<a href=contact.html>Contact</a>", URL, lambda url: Page(url, office))


def test_a_directory_page_gives_the_homepage_that_it_links(read):
    markup = (
        TOP + "<a href='https://www.example.edu/'>Website</a> <a href='https://aq.example.org/'>Personal website</a>"
    )
    assert read(markup, "https://www.example.edu/staff/4711")["homepage"] == "https://aq.example.org/"


@pytest.mark.parametrize(
    ("url", "is_real"),
    [("https://aq.example.org/", True), ("http://localhost:4000/", False), ("https:///aq.org", False)],
)
def test_a_file_gives_the_homepage_that_it_declares(read, url, is_real):
    assert read(f"<link rel=canonical href='{url}'>{TOP}").get("homepage") == (url if is_real else None)


@pytest.mark.parametrize("face", ["1001.png", "1002.png"])
def test_a_face_decides_between_images_that_the_markup_does_not_tell_apart(read, face):
    banner = png(Image.new("RGB", (200, 200), "navy"))
    markup = TOP + "<img src=1001.png><img src=1002.png><p>Professor, Tarnmouth University"
    assert read(markup, URL, lambda url: Page(url, portrait() if url.endswith(face) else banner))["photo"] == URL + face


def test_pixels_of_images_and_of_other_bytes():
    assert pixels_of(png(Image.new("L", (30, 20)))) == (30, 20, "png", 1, 8, 0)
    assert pixels_of(portrait()).faces == 1
    assert pixels_of(portrait()[:200]) is pixels_of(b"<svg/>") is pixels_of(b"") is None


@pytest.mark.parametrize("has_urls", [True, False])
def test_the_homepage_is_chosen_among_pages_that_name_the_person(extractor, has_urls):
    papers = "".join(
        f"<li>Ada Quillfeather and Ivo Brandreth. Graphs, part {n}. In Proceedings, 20{n}." for n in range(10, 24)
    )
    pages = {
        URL + "papers.html": f"<title>Publications - Ada Quillfeather</title><h1>Publications</h1><ul>{papers}",
        URL + "cs301/": "<title>CS 301: Algorithms</title><h1>CS 301</h1>Ada Quillfeather<p>Homework, exams",
        "https://cs.example.edu/~milo/": "<title>Milo Farrowgate</title><h1>Milo Farrowgate</h1>"
        "<p>I am a PhD student at Tarnmouth University, advised by Ada Quillfeather. I study graphs.<p>Email: "
        "milo@example.edu",
        URL + "cv.pdf": "%PDF-1.4 Ada Quillfeather",
        URL + "empty": "",
        URL: HOMEPAGE,
    }
    *others, homepage = (Page(url * has_urls, markup.encode()) for url, markup in pages.items())
    assert extractor.rank([*others, homepage], "Ada Quillfeather")[0][0] == homepage
    assert extractor.rank(others, "Ada Quillfeather") == []
    assert extractor.rank([homepage], "Una Thistlewood") == []
