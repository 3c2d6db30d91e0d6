"""The words of affiliations, brought to one spelling and one language, and what kind each is."""

import re
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz.distance import OSA

# Each line is a word, then its abbreviations and translations.
_SPELLINGS = """
    university univ uni u universitat universitaet universite universidad universidade universita universiteit
    university universitet universitetet uniwersytet univerzita univerza universitatea universitesi universitas
    university universiti yliopisto egyetem universities daxue
    institute inst institut instituto istituto instituut instytut institutet institution institutes
    technology technol tech techn technologies technological technical technische technischen technique technologie
    technology tecnologia tecnologico tecnica tecnico tekniska
    polytechnic polytech polytechnique politecnico politecnica politechnika polytechnical
    national nat natl nacional nazionale nationale
    science sci sciences scientific ciencias wissenschaften
    academy acad academia akademie academie
    department dept dep dpt departement departamento dipartimento depto fachbereich abteilung
    faculty fac faculte facultad fakultat facolta
    school sch ecole escuela scuola
    college coll
    laboratory lab labs laboratories laboratoire laboratorio
    center centre centro zentrum ctr cent centers centres
    hospital hosp hospitals hopital ospedale klinikum
    division div
    research res recherche forschung
    engineering eng engn
    electronic electron electronics
    electrical electr
    computer comput comp computing computational
    information inf inform
    telecommunication telecommun telecommunications telecom
    communication commun communications
    medicine med medical
    international int intl
    system syst systems
    agriculture agric agricultural
    aeronautics aeronaut
    astronautics astronaut
    automation autom
    defense def defence
    post posts
    normal norm
    free freie vrije libre libera
    catholic katholieke catholique catolica cattolica
    autonomous autonoma
    saint st
    of de di del della der des du zu van da do fur fuer voor for degli
    and und et y
    california calif
    pennsylvania penn
    jiaotong chiaotung
    munich munchen muenchen
    cologne koln koeln
    zurich zuerich
    tubingen tuebingen
    gottingen goettingen
    dusseldorf duesseldorf
    wurzburg wuerzburg
    munster muenster
    saarland saarlandes
    vienna wien
    geneva geneve
    rome roma
    milan milano
    turin torino
    naples napoli
    florence firenze
    padua padova
    venice venezia
    genoa genova
    lisbon lisboa
    seville sevilla
    catalonia catalunya cataluna
    prague praha praze
    warsaw warszawski warszawska
    copenhagen kobenhavns
    gothenburg goteborgs
    helsinki helsingin
    stockholm stockholms
    lund lunds
    antwerp antwerpen
    ghent gent
    brussels brussel bruxelles
    hanover hannover
"""
_STANDARD = {form: line.split()[0] for line in _SPELLINGS.strip().splitlines() for form in line.split()}
_PHRASES = {
    "tu": "technology university",
    "uc": "university of california",
    "iit": "indian institute of technology",
    "iiit": "international institute of information technology",
    "nit": "national institute of technology",
    "suny": "state university of new york",
    "mpi": "max planck institute",
    "ai": "artificial intelligence",
}
_JOINED = re.compile(r"\b(jiao) (tong)\b|\b(hong) (kong)\b|\b(a) and (m)\b")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,}")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKS = _set("of and the at in la le li i studi")
SEATS = _set("university polytechnic academy hochschule")  # what a department is part of
BODIES = _set(
    "institute college hospital clinic museum foundation fondazione council agency ministry observatory association "
    "organization organisation commission bank"
)
UNITS = _set("department faculty school division laboratory center group unit program programme section chair campus")
LEGAL_FORMS = _set("inc ltd llc co corp corporation company gmbh limited plc ag sa srl pvt pte bv ab oy sas")
TRADES = LEGAL_FORMS | _set("research artificial intelligence laboratory technology group system software solutions")
# Words that many institutions share, so that they name none by themselves.
COMMON = (LINKS | SEATS | BODIES | UNITS | TRADES) | _set(
    """
    advanced affiliated agriculture analysis applied art arts automation autonomous big biological biology biomedical
    brain business cancer catholic central chemistry children childrens city clinical cognitive communication computer
    cs cse data dental development digital east eastern ece ecology economics education ee eecs electrical electronic
    energy engineering english environmental federal free general global graduate health higher human humanities
    independent informatics informatik information innovation intelligent interdisciplinary international it joint key
    knowledge language languages law learning life linguistics machine management materials mathematical mathematics
    media medicine molecular n na national natural network new nlp none normal north northern null open pharmacy phd
    philosophy physics private processing professor psychology public regional researcher robotics royal science
    security social south southern speech state statistics student studies teaching team translation unaffiliated
    unknown ml engineer senior vision west western freelance freelancer consultant individual
    self employed retired scholar affiliation no
    """
)
COUNTRIES = _set(
    """
    america argentina australia austria bangladesh belgium brazil canada chile china colombia czech czechia denmark
    egypt england europe finland france germany greece hongkong hungary india indonesia iran ireland israel italy japan
    kingdom korea malaysia mexico netherlands nigeria norway pakistan peoples poland portugal pr prc qatar republic roc
    romania russia sar scotland singapore spain states sweden switzerland taiwan thailand turkey uae uk united us usa
    vietnam wales zealand
    """
)


def words_of(text: str) -> tuple[str, ...]:
    text = anyascii(_DOTTED.sub(lambda found: found[0].replace(".", "") + " ", text)).lower()
    text = " ".join(re.findall("[a-z0-9]+", re.sub(r"\b[dl]'|'", "", text).replace("&", " and ")))
    text = _JOINED.sub(lambda found: "".join(filter(None, found.groups())), text)
    found = [part for word in text.split() for part in _standard(word)]
    return tuple(found[1:] if found[:1] == ["the"] else found)


@lru_cache(maxsize=1 << 14)
def _standard(word: str) -> list[str]:
    if word in _STANDARD or word in _PHRASES:
        return (_STANDARD.get(word) or _PHRASES[word]).split()
    for often_mistyped in "university", "institute", "technology", "department", "laboratory":
        if len(word) > 7 and word[0] == often_mistyped[0] and OSA.distance(word, often_mistyped, score_cutoff=2) <= 2:
            return [word if word == "universal" else often_mistyped]
    return [word]
