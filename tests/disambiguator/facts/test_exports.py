import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import FOAF, Graph, Literal, URIRef
from rdflib.compare import isomorphic

from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact
from peerlode_core.stubs.events.v1.profile_pb2 import Degree, Profile
from peerlode_disambiguator.facts.exports import foaf, vcard
from peerlode_disambiguator.facts.exports.entries import Entry
from peerlode_disambiguator.facts.standing import Standing

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
BASE = "https://base.example.org/"
TEXT = st.text(st.sampled_from('a é語"\\<>;,:%#{}^`|\r\n\t\x00\u2028'), min_size=1, max_size=90)


def graph(data, form):
    return Graph().parse(data=data, format=form, publicID=BASE)


def entry(text):
    link = f"https://a.example.org/{text}"
    fields = {"name": text, "position": text, "affiliation": text, "photo": link, "homepages": [link]}
    profile = Profile(
        id="pl-p1", **fields, interests=[text], paper_ids=["pl-w1"], degrees=[Degree(level="ms", major=text)]
    )
    facts = [Fact(field=field, value=text) for field in ("email", "phone", "address")]
    return Entry(profile, Standing(facts, []), {"pl-w1": text})


def test_a_profile_in_each_format(desk):
    contact = {"email": "w@a.example.org", "phone": "+44 (0)20 7946-0001"}
    desk.submit(lists=["r1"], position="Reader; Dean", homepage="https://a.example.org/~w", **contact)
    found, person = graph(desk.export("turtle"), "turtle"), URIRef(f"{BASE}#{desk.reef}")
    assert isomorphic(found, graph(desk.export("jsonld"), "json-ld"))
    assert len(set(found.subjects(None, FOAF.Person))) == 6
    assert len(set(found.objects(person, FOAF.made))) == 3
    links = [str(found.value(person, term)) for term in (FOAF.mbox, FOAF.phone, FOAF.homepage)]
    assert links == ["mailto:w@a.example.org", "tel:+442079460001", "https://a.example.org/~w"]
    card = desk.export("vcard", desk.reef).decode().split("\r\n")
    assert card[:2] + card[-2:] == ["BEGIN:VCARD", "VERSION:4.0", "END:VCARD", ""]
    assert {"FN:Wei Wang", "N:Wang;Wei;;;", r"TITLE:Reader\; Dean", "EMAIL;TYPE=work:w@a.example.org"} < set(card)


def test_an_empty_network(network, make_desk):
    desk = make_desk(network)
    assert not graph(desk.export("turtle"), "turtle") + graph(desk.export("jsonld"), "json-ld")
    assert desk.export("vcard") == b""


@settings(max_examples=30)
@given(TEXT)
def test_text_stays_text_in_foaf(text):
    found = graph("".join(foaf.turtle([entry(text)])), "turtle")
    assert found.value(URIRef(f"{BASE}#pl-p1"), URIRef("https://schema.org/jobTitle")) == Literal(text)
    assert isomorphic(found, graph("".join(foaf.json_ld([entry(text)])), "json-ld"))


@given(TEXT)
def test_text_stays_text_in_a_vcard(text):
    (card,) = vcard.cards([entry(text)])
    assert max(len(line.encode()) for line in card.splitlines()) <= 75
    lines = card.replace("\r\n ", "").splitlines()
    assert all(re.match(r"[A-Z]+[;:]", line) for line in lines)
    (title,) = (line.removeprefix("TITLE:") for line in lines if line.startswith("TITLE:"))
    assert not set(re.sub(r"\\.", "", title)) & set(",;\\")
    assert re.sub(r"\\(.)", r"\1", title).split() == text.replace("\0", " ").split()


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Ana van der Meer", "van der Meer;Ana"),
        ("Bo Åkesson Jr.", "Åkesson Jr.;Bo"),
        ("Wei Wang 0002", "Wang 0002;Wei"),
    ],
)
def test_a_cards_name_is_parted(name, parts):
    assert f"\r\nN:{parts};;;" in next(vcard.cards([entry(name)]))
