"""A made-up researcher. Each fact becomes a label once a page has said it."""

import re
from random import Random
from typing import NamedTuple

_SYLLABLES = "an|bel|cor|da|el|fen|gar|hal|is|jor|ka|lin|mar|nor|os|pel|quin|ra|sel|tor|ul|ven|wen|xi|yar|zo|mi|lu"
_FIELDS = """Computer Science|Computer Science|Electrical Engineering|Mathematics|Physics|Statistics|Economics|Chemistry
|Computer Science and Engineering|Applied Mathematics|Linguistics|Molecular Biology|Electrical and Computer Engineering
|Mechanical Engineering|Psychology|Cognitive Science|History|Political Science|Astronomy|Informatics|Machine Learning
|Ecology and Evolutionary Biology|Operations Research|Civil Engineering|Philosophy|Public Health|Data Science|Automation
|Comparative Literature|Wildlife Ecology|Remote Sensing|Transport Planning|Information and Communication Engineering"""
_TOPICS = """
machine learning|databases|computer vision|distributed systems|natural language processing|optimal transport
|program verification|labour markets|protein folding|wireless networks|causal inference|galaxy formation|game theory
|privacy and security|climate modelling|human-computer interaction|graph algorithms|medieval trade|robot manipulation
|numerical analysis|speech recognition|population genetics|compilers|quantum information|design of experiments
"""
_UNIVERSITIES = """
@ University|@ University|University of @|University of @|The University of @|@ State University
|@ Institute of Technology|@ College|Technical University of @|National @ University|University of @ at @
|Universität @|Université de @|Universidad de @|@ University of Science and Technology|Politecnico di @|@ Tech|TU @
|@ Normal University|University College @|@ School of Economics|MIT|Stanford|UC Berkeley|ETH Zurich|IIT Bombay|KAIST
|Univ. of @|UCLA|EPFL|University of California, San Diego|University of Wisconsin-Madison
|École Normale Supérieure de @|@ Academy of Sciences
"""
_COMPANIES = (
    "@ Labs|@ Research|Google|Microsoft Research|@|@ AI|@ Inc.|IBM Research|Amazon|@ National Laboratory|Bank of @"
)
_UNITS = "Department of @|Department of @|@ Department|School of @|Dept. of @|Faculty of @|Institute of @|Division of @"
_FACULTY = """
Professor|Professor|Associate Professor|Associate Professor|Assistant Professor|Assistant Professor|Lecturer
|Senior Lecturer|Full Professor|Distinguished Professor|Professor Emeritus|Research Assistant Professor|Reader
"""
_RESEARCH = """Postdoctoral Researcher|Postdoc|Research Fellow|Research Scientist|Senior Researcher|Research Associate
|Machine Learning Engineer|Member of Technical Staff|Staff Scientist|Group Leader|Data Scientist|Postdoctoral Fellow"""
_DEGREES = {
    "phd": "Ph.D.|Ph.D.|PhD|PhD|PhD|Ph.D|D.Phil.|Dr. rer. nat.|Doctor of Philosophy|Ph. D.|Sc.D.",
    "ms": "M.S.|M.S.|MS|M.Sc.|MSc|MSc|M.A.|MA|M.Eng.|M.Tech.|Master's degree|Master of Science|MPhil|S.M.|Master|M.E.",
    "bs": "B.S.|B.S.|BS|B.Sc.|BSc|B.A.|BA|B.Eng.|B.Tech.|Bachelor's degree|Bachelor of Science|A.B.|B.E.|Bachelor",
}
_ADDRESSES = """
Room ###, @ Hall|### @ Street|@, CA #####;#### @ Avenue|@, NY #####-####|USA;@ Building, Office #.##|@ Road
|@ CB# #QT, United Kingdom;@straße ##|##### @|Germany;No. ### @ Road, @ District|@ ######, China;## rue @
|##### @ Cedex|France;P.O. Box ####|#### AB @
|The Netherlands;### @ Hall;@ ###;Room ####, Building ##;EB #-###;Via @ ##|##### @, Italy;#### @ Drive, Suite ###
|@, Ontario|Canada M#S #G#;### @-ro, @-gu|@ #####, Korea;Mail Code ####|@, Texas #####
"""
_PHONES = (
    "(###) ###-####|###-###-####|+1 ### ### ####|+1 (###) ###-####|+44 (0)## #### ####|+49 ### #######"
    "|###.###.####|+86-##-########|+33 # ## ## ## ##|0##-###-####|+886-#-####-#### ext. ####"
)


class Degree(NamedTuple):
    level: str
    title: str
    university: str
    major: str
    year: int


class Person:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.labels: dict[str, list[str]] = {}
        self.shown: dict[str, str] = {}  # what each image shows
        self.is_old = self.chance(0.35)  # of the web of 2008
        self.given, self.family = self.word(), self.word()
        self.name = f"{self.given} {self.pick('|||M. ')}{self.family}"
        self.stage = self.pick("faculty|faculty|faculty|research|student")
        self.position = self.job(self.stage)
        self.field = self.pick(_FIELDS)
        self.unit = self.pick(_UNITS).replace("@", self.field)
        self.employer = self.company() if self.stage == "research" and self.chance(0.6) else self.university()
        stem = re.sub("[^a-z]|univ", "", self.employer.lower())[-7:]
        self.host = f"{self.pick('||cs.|mail.')}{stem}.{self.pick('edu|edu|ac.uk|de|edu.cn')}"
        self.user = self.pick(
            f"{self.given}.{self.family}|{self.given[0]}{self.family}|{self.family}|{self.given}"
            f"|{self.given[0]}{self.family[0]}47"
        ).lower()
        sites = (
            f"http://www.{self.host}/~{self.user}/|https://{self.host}/people/{self.given}-{self.family}"
            f"|https://{self.host}/faculty/{self.user}.html|https://{self.host}/profile?id=4711"
        )
        self.url = self.pick(
            sites
            if self.is_old or self.chance(0.4)
            else f"https://{self.user.replace('.', '')}.github.io/|https://www.{self.given}{self.family}.com/"
        ).lower()
        self.url += self.pick("|||||bio.html|about/|professor.html") * self.url.endswith("/")
        self.interests = random.sample(_options(_TOPICS), random.randint(2, 5))
        self.now = 2008 if self.is_old else 2025
        self.degrees = self._degrees()  # the latest first

    def say(self, prop: str, value: object) -> str:
        self.labels.setdefault(prop, []).append(str(value))
        return str(value)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: str) -> str:
        return self.random.choice(_options(options))

    def word(self) -> str:
        return "".join(self.random.choices(_options(_SYLLABLES), k=self.random.randint(2, 3))).title()

    def filled(self, pattern: str) -> str:
        """With a made-up word for each @ and a digit for each #."""
        return re.sub("[@#]", lambda sign: self.word() if sign[0] == "@" else str(self.random.randint(2, 9)), pattern)

    def someone(self) -> str:
        return self.filled("@ @")

    def university(self) -> str:
        return self.filled(self.pick(_UNIVERSITIES))

    def company(self) -> str:
        return self.filled(self.pick(_COMPANIES))

    def job(self, stage: str) -> str:
        students = "PhD student|Ph.D. candidate|PhD Candidate|Doctoral Researcher|Ph.D. Student|Graduate Student"
        return self.pick({"faculty": _FACULTY, "research": _RESEARCH, "student": students}[stage])

    def subject(self) -> str:
        return self.pick(_FIELDS)

    def topic(self) -> str:
        return self.pick(_TOPICS)

    def phone(self) -> str:
        return self.filled(self.pick(_PHONES))

    def address(self) -> list[str]:
        return self.filled(self.random.choice(_ADDRESSES.replace("\n", "").split(";"))).split("|")

    def _degrees(self) -> list[Degree]:
        found: list[Degree] = []
        year = self.now - self.random.randint(1, 25 if self.stage == "faculty" else 4)
        for level, titles in _DEGREES.items():
            if not (level == "phd" and self.stage == "student") and self.chance(0.65 if level == "ms" else 0.9):
                university = found[-1].university if found and self.chance(0.35) else self.university()
                major = found[-1].major if found and self.chance(0.5) else self.subject()
                found.append(Degree(level, self.pick(titles), university, major, year))
                year -= self.random.randint(2, 5)
        return found


def _options(options: str) -> list[str]:
    return options.replace("\n", "").split("|")
