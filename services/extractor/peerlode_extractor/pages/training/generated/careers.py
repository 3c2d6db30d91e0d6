"""How pages tell of posts, degrees and interests, and of those that belong to the past or to other people."""

import re

from peerlode_extractor.pages.training.generated.people import Degree, Person

# In a template, T is a degree's title, U its university, M its major, Y its year and S the year of its start.
_CLAUSES = """
{T} in {M} from {U} in {Y}|{T} in {M} from {U}|{T} from {U} in {Y}|{T} from {U}|{T} at {U}|{T} ({Y}) in {M} from {U}
|{T} degree in {M} from {U}, {place}, in {Y}|{T} in {Y} from {U}|{T} from the Department of {M} at {U} in {month} {Y}
|{T} in {M} at {U} ({S}-{Y})|{T} from {U} ({Y}), majoring in {M}
|{T} in {M} at {U}, advised by Prof. {someone}, in {Y}
|{T} at {U} under the supervision of Professor {someone} and Dr. {someone}|{T} in {Y} in {M} at {U}|{T} ({M}) from {U}
|{T} (Hons) in {M} from {U} in {Y}|{T} in {M} with distinction at {U}, {place} ({Y})|{T} in {M} ({Y}) from {U}
|{T} from {U} in {Y}, with a thesis on {topic}|{T} in {M} with a minor in Music at {U}
"""
_ENTRIES = """
{T} in {M}, {U}, {Y}|{T}, {M}, {U}, {Y}|{T}, {U}, {Y}|{Y}: {T} in {M}, {U}|{S} - {Y}, {T}, {U}, {place}
|{T} ({Y}), {M}, {U}|{U}, {T} in {M}, {month} {S} – {month} {Y}|{T} {Y}, {U} ({M})|{T} in {M}, {Y}<br>{U}
|<b>{U}</b><br>{T} in {M}<br>{S} - {Y}|<div>{S}–{Y}</div><div>{T} in {M}</div><div>{U}</div>
|<div>{Y}</div><div>{U}</div><div>{T}, {M}</div>|{T} ({U})|<h4>{T}</h4><p>{U}, {place}</p><p>{M}</p><p>{Y}</p>
|{S}.09-{Y}.06 {U}, {M}, {T}|{T}: {M}, {U} ({S}-{Y})<br>Advisor: Prof. {someone}
|{T} in {M}<br>{U}, {Y}<br>Thesis: Studies in {topic}|09/{S} - 07/{Y}: {T}, Department of {M}, {U}|{T} {U} {Y}
|{T}, {U} - {M}|<div><b>{U}</b><span class=right>{S} - {Y}</span></div><i>{T} in {M}</i><ul><li>Supervisor: Dr.
 {someone} ({other})</li></ul>
"""
_ROWS = "{Y}~{T}~{M}~{U}|{T}~{U}~{Y}|{S} - {Y}~{T} in {M}, {U}|{U}~{M}~{T}~{S}~{Y}|{T}~{M}~{U}~{Y}"
_PARTS = {"U": "university", "M": "major", "Y": "date"}


def told(person: Person, template: str, degree: Degree, is_earned: bool = True) -> str:
    values = {
        "U": degree.university,
        "M": degree.major,
        "Y": degree.year if is_earned else person.pick("present|Now|2031 (expected)"),
    }
    for key in (key for key in _PARTS if is_earned and f"{{{key}}}" in template):
        person.say(f"{degree.level}_{_PARTS[key]}", values[key])
    extras = {
        "place": person.filled(person.pick("@|@, China|USA|@, Germany")),
        "month": person.pick("May|June|Dec.|Aug"),
    }
    extras |= {"someone": person.someone(), "topic": person.topic(), "other": person.university()}
    return template.format(T=degree.title, S=degree.year - (2 if degree.level == "ms" else 4), **values, **extras)


def education(person: Person) -> str:
    is_table = person.chance(0.2)
    template = person.pick(_ROWS if is_table else _ENTRIES)
    if person.chance(0.1):  # all on one line
        template = person.pick("{T} ({U})|{T}, {U}, {Y}|{T} {Y}, {U}")
        return f"<p>{person.pick('; |, ').join(told(person, template, degree) for degree in person.degrees)}</p>"
    entries = [told(person, template, degree) for degree in person.degrees]
    if person.stage == "student" and "{Y}" in template:
        entries.insert(
            0, told(person, template, Degree("phd", "Ph.D.", person.employer, person.field, person.now + 2), False)
        )
    entries = entries[:: -1 if person.chance(0.3) else 1]
    if is_table:
        return "<table>" + "".join(f"<tr><td>{entry.replace('~', '<td>')}" for entry in entries) + "</table>"
    return listed(person, entries)


def listed(person: Person, entries: list[str]) -> str:
    form = person.pick("<li>~</li>|<li>~</li>|<li><p>~</p></li>|<div>~</div>|~<br>")
    items = "".join(form.replace("~", entry) for entry in entries)
    return f"<ul>{items}</ul>" if form.startswith("<li") else f"<div>{items}</div>"


def biography(person: Person, has_degrees: bool) -> str:
    he = person.pick("I|I|I|He|She")
    his, am = {"I": ("my", "am"), "He": ("his", "is"), "She": ("her", "is")}[he]
    now = [
        _present(person, "I" if he == "I" else person.pick(f"{person.name}|Dr. {person.family}|{he}"), am)
    ] * person.chance(0.9)
    past = [_former(person, he) for _ in range(person.random.randint(0, 2))]
    past += [_degrees(person, he, his)] if has_degrees and person.degrees else []
    person.random.shuffle(past)
    sentences = past + now if person.chance(0.2) else now + past
    if person.chance(0.5) and "interests" not in person.labels:
        opening = (
            f"{his.title()} research interests include|{his.title()} research focuses on"
            f"|{he} {am} broadly interested in|{his.title()} main areas of research are"
            f"|{his.title()} work lies at the intersection of|Research interests:|{his.title()} research spans"
        )
        *others, last = (person.say("interests", interest) for interest in person.interests)
        sentences.append(f"{person.pick(opening)} {', '.join(others)}{person.pick(',|')} and {last}.")
    asides = (
        f"{he} {am} a Fellow of the {person.word()} Society."
        f"|{he} {am} an Associate Editor of the Journal of {person.subject()}."
        f"|We are looking for PhD students and a postdoc in {person.topic()} for Fall {person.now + 1}."
        f"|{he} received the Best PhD Thesis Award from {person.company()} in {person.now - 3}."
        f"|After {his} PhD, {he} joined {person.company()} in {person.now - 4}."
        f"|During {his} PhD, {he} interned at {person.company()} and visited {person.university()}."
        f"|{he} {am} interested in hearing from you."
        f"|{he} directed the MSc in {person.subject()} from {person.now - 6} to {person.now - 2}.|||"
    )
    return " ".join([*sentences, person.pick(asides)])


def _present(person: Person, he: str, am: str) -> str:
    job = (
        person.position
        if person.chance(0.6)
        else re.sub(r"\b[A-Z][a-z]{3,}", lambda word: word[0].lower(), person.position)
    )
    forms = (
        f"~ at ^|~ in the * at ^|~ of {person.field} at ^|~ with the *, ^"
        f"|~ at ^, working with Professor {person.someone()}|~ at ^, where the {person.word()} Lab is"
    )
    form = person.pick(forms)
    for sign, prop, value in (
        ("~", "position", job),
        ("*", "affiliation", person.unit),
        ("^", "affiliation", person.employer),
    ):
        form = form.replace(sign, person.say(prop, value)) if sign in form else form
    return person.pick(
        f"{he} {am} a {form}.|{he} {am} currently a {form}."
        f"|Since {person.now - 2}, {he} {'have' if he == 'I' else 'has'} been a {form}."
    )


def _former(person: Person, he: str) -> str:
    he, job = he if he == "I" else he.lower(), person.job(person.pick("faculty|research|research"))
    where, year = (
        person.university() if person.chance(0.6) else person.company(),
        person.now - person.random.randint(3, 9),
    )
    return person.pick(
        f"Previously, {he} was a {job} at {where}.|From {year - 3} to {year}, {he} was a {job} with {where}."
        f"|Before that, {he} worked at {where} as a {job}."
        f"|In {year - 4}, {he} joined {where} as a {job}, and stayed until {year}."
        f"|Prior to this, {he} spent two years as a {job} at {where}, hosted by Professor {person.someone()}."
    )


def _degrees(person: Person, he: str, his: str) -> str:
    degrees, verb = (
        person.degrees[:: -1 if person.chance(0.5) else 1],
        person.pick("received|received|obtained|earned|completed|got"),
    )
    first, *rest = degrees
    same = [degree for degree in rest if degree.university == first.university]
    if same and same[0] == rest[0] and person.chance(0.8):
        group, rest = [first, *same], [degree for degree in rest if degree not in same]
        has_major, has_years = len({degree.major for degree in group}) == 1, person.chance(0.7)
        for degree in group:
            told(person, "{U}" + "{M}" * has_major + "{Y}" * has_years, degree)
        years = f" in {' and '.join(str(degree.year) for degree in group)}, respectively" * has_years
        titles = " and ".join(degree.title for degree in group)
        clauses = [f"{titles} degrees{f' in {first.major}' * has_major} from {first.university}{years}"]
    elif person.chance(0.15):
        form = person.pick(
            f"In {{Y}}, {he} {verb} {his} {{T}} from {{U}}.|{he} graduated from {{U}} in {{Y}} with a {{T}} in {{M}}."
        )
        return " ".join(told(person, form, degree) for degree in degrees)
    else:
        clauses, rest = [], degrees
    template = person.pick(_CLAUSES)
    clauses += [told(person, template if person.chance(0.6) else person.pick(_CLAUSES), degree) for degree in rest]
    if person.chance(0.4):
        return " ".join(f"{he} {verb} {his} {clause}." for clause in clauses)
    return f"{he} {verb} {his} {f', and {his} '.join(clauses)}."


def experience(person: Person) -> str:
    form = person.pick(
        "{when}: {job}, {where}|{job}, {where} ({when})|<b>{job}</b><br>{where}<br>{when}"
        "|<div>{when}</div><div>{where}</div><div>{job}</div>"
    )
    job, where, year = (
        person.say("position", person.position),
        person.say("affiliation", person.employer),
        person.now - 2,
    )
    entries = [form.format(when=f"{year} - {person.pick('present|Present|now|')}", job=job, where=where)]
    for _ in range(person.random.randint(1, 3)):
        job, where = (
            person.job(person.pick("faculty|research")),
            person.pick(f"{person.university()}|{person.company()}"),
        )
        entries.append(form.format(when=f"{year - 3} - {year}", job=job, where=where))
        year -= 3
    return listed(person, entries[:: -1 if person.chance(0.3) else 1])


def students(person: Person) -> str:
    form = person.pick(
        "{who} (PhD {year}, now {job} at {where})|{who}, Ph.D. student, B.S. in {field} from {where}"
        "|{who}, M.S. {year}. First job: {where}"
        "|<b>{who}</b><br>PhD candidate<br>MSc {field}, {where}, {year}<br>{user}@{host}"
    )
    rows = (
        {"who": person.someone(), "year": person.now - back, "job": person.job("faculty"), "where": person.university()}
        for back in range(person.random.randint(1, 4))
    )
    return listed(
        person,
        [form.format(field=person.subject(), user=person.word().lower(), host=person.host, **row) for row in rows],
    )


def news(person: Person) -> str:
    items = (
        f"Congratulations to {person.someone()}, who defended her PhD and is now an Assistant Professor at "
        f"{person.university()}!|Talk at {person.university()}."
        f"|{person.someone()} received his M.S. in {person.subject()}.|Two papers accepted."
        "|A postdoc position is open."
    )
    return listed(person, [f"{person.pick('May|Oct.')} {person.now - back}: {person.pick(items)}" for back in range(3)])


def papers(person: Person, count: int = 3) -> str:
    def figure() -> str:
        src = person.filled(person.pick("images/@.png|img/@#.jpg|pub/teaser#.png|figs/@.gif"))
        person.shown[src] = "figure"
        return f'<img src="{src}" width="160">'

    has_figures = not person.is_old and person.chance(0.4)
    rows = (
        (
            f"{person.name}, M. S. {person.word()} and {person.someone()}. Advances in {person.topic()}. "
            f"{person.word()} University Press, {person.now - back}, pp. 101-118."
        )
        for back in range(count)
    )
    return listed(person, [figure() + row if has_figures else row for row in rows])
