"""Whole pages: a header, contact details and sections, in one of several frames."""

import orjson

from peerlode_extractor.pages.training.generated import careers
from peerlode_extractor.pages.training.generated.people import Person

_FRAMES = {
    True: (
        "<table><tr><td>{photo}<td><h1>{name}</h1>{header}<br>{contact}</table><hr>{menu}{body}<hr>{foot}",
        (
            "{logo}<center><font size=+2><b>{name}</b></font><br>{header}</center>{photo}{body}<h3>Contact"
            "</h3>{contact}{foot}"
        ),
        "<h2>{photo} {name}</h2><address>{header}<br>{contact}</address>{body}{logo}{foot}",
        (
            "<table><tr><td colspan=2>{logo}<tr><td>{menu}<td><b>{name}</b><p>{header}<p>{contact}<td>{photo}"
            "</table>{body}{foot}"
        ),
    ),
    False: (
        (
            '<nav>{menu}</nav><div class="profile">{photo}<h2>{name}</h2>{header}</div><main>{body}</main>'
            '<section id="contact"><h2>Contact</h2>{contact}</section><footer>{foot}</footer>'
        ),
        (
            '<table><tr><td id="layout-menu">{menu}<td><h1>{name}</h1><table><tr><td>{photo}<td><p>{header}'
            "<p>{contact}</table>{body}</table>"
        ),
        (
            '<header>{logo}<nav>{menu}</nav></header><div class="row"><div class="col">{photo}</div><div '
            'class="col"><h1>{name}</h1>{header}<div>{contact}</div></div></div>{body}<footer>{foot}</footer>'
        ),
        (
            '<div class="navbar">{menu}</div><h1>{name}</h1><div class="float-right">{photo}<div>{contact}</div>'
            "</div>{body}{logo}"
        ),
        (
            '<aside>{photo}<h3>{name}</h3><p class="author-bio">{header}</p>{contact}</aside><article>{body}'
            "</article>{foot}"
        ),
    ),
}
_EMAILS = (
    "~@^|~@^|<a href='mailto:~@^'>~@^</a>|<a href='mailto:~@^'>Write to me</a>|~ at ^|~ [at] ^|~(at)^|~ AT *"
    "|~ [at] *|~ @ ^"
)


def homepage(person: Person) -> str:
    frame = person.random.choice(_FRAMES[person.is_old])
    header = _header(person) if "{header}" in frame and person.chance(0.8) else ""
    parts = {
        "name": person.name,
        "header": header,
        "photo": _photo(person),
        "contact": _contact(person),
        "body": _body(person),
    }
    title = person.pick(
        f"{person.name}|{person.name}|{person.name}'s Home Page|Biography|About - {person.name}"
        f"|{person.name} - {person.word()} University|Home"
    )
    return f"<title>{title}</title>{_json_ld(person)}" + frame.format(
        menu=_menu(), logo=_logo(person), foot=_foot(person), **parts
    )


def other_page(person: Person) -> tuple[str, str]:
    """The URL and markup of a page that names the person and is not about them."""
    topic, author = person.topic().title(), f"<p>{person.name}, {person.someone()}</p>"
    other, side = Person(person.random), f"<aside><h3>{person.name}</h3>{person.position}<br>{person.employer}</aside>"
    path, title, body = person.random.choice([
        ("publications/", f"Publications - {person.name}", f"<h1>Publications</h1>{careers.papers(person, 12)}"),
        ("teaching/cs214.html", f"CS 214: {topic}", (
f"<h1>{topic}</h1>Instructor: {person.name}<br>Office hours: Monday 2-3, Room 14<br>Email: "
            f"{person.user}@{person.host}<h2>Syllabus</h2>Lectures, homework and a final exam."
)),
        ("people/", f"People - {person.word()} Lab", (
f"<h1>People</h1><h3>{person.name}</h3>{person.position}<h2>Students"
            f"</h2>{careers.students(person)}{careers.students(person)}"
)),
        ("news/2024/prize", f"{person.name} wins the {person.word()} Prize", (
f"<h1>{person.name} wins the {person.word()} Prize</h1><p>Posted on May 3</p><p>{person.position} "
            f"{person.name} was honoured on Friday for work on {topic}. Share this story.</p>"
)),
        ("paper/2207.01", f"Advances in {topic}", (
f"<h1>Advances in {topic}</h1>{author}<h2>Abstract</h2><p>We propose a new method, and show that it "
            "outperforms earlier ones.</p>PDF Cite Code"
)),
        ("seminar/", "Seminar", (
f"<h1>Seminar: {topic}</h1>Speaker: {person.name}, {person.employer}<br>Date: 3 May, 4 pm<h2>Abstract"
            f"</h2>In this talk we discuss {topic}."
)),
        ("talks/", f"Talks - {person.name}", f"{side}<h1>Talks</h1>{careers.news(person)}{careers.papers(person)}"),
        ("teaching/", f"Teaching | {person.name}", (
f"{side}<h1>Teaching</h1><ul><li>{topic}, Fall 2024<li>{person.subject()}, Spring 2023</ul>"
)),
        ("", "", ""),
    ])  # fmt: skip
    if not body:  # a student's page
        return other.url, homepage(other).replace("</h1>", f"</h1><p>My advisor is Professor {person.name}.</p>", 1)
    site = person.url if person.url.endswith("/") and person.chance(0.6) else f"https://{person.host}/"
    return site + path, f"<title>{title}</title><nav>{_menu()}</nav>{body}"


def _menu() -> str:
    return "".join(
        f'<div><a href="{item.lower()}.html">{item}</a></div>' for item in ("Home", "Research", "Students", "Teaching")
    )


def _header(person: Person) -> str:
    lines = [person.say("position", person.position)] * 1
    lines += [person.say("affiliation", person.unit)] if person.chance(0.6) else []
    lines += [person.say("affiliation", person.employer)]
    return (
        person.pick("<br>|<br>|<br>|, | · |</p><p>").join(lines)
        if len(lines) > 2 or person.chance(0.6)
        else person.pick(" at | @ ").join(lines)
    )


def _photo(person: Person) -> str:
    if person.chance(0.18):
        src = person.filled(person.pick("img/lab_group.jpg|campus.jpg|images/@.png|cover.jpg"))
        person.shown[src] = "group" if "group" in src else "figure"
        return f'<img src="{src}">' * person.chance(0.5)
    stem = person.filled(
        person.pick(
            f"me|{person.given}|{person.user}|profile|avatar|IMG_####|photo#|prof_pic|DSC0####"
            f"|{person.family}20##|#####"
        )
    )
    ending = person.pick("jpg|jpg|jpeg|png|" + ("gif" if person.is_old else "webp"))
    src = person.say("photo", f"{person.pick('|images/|assets/img/')}{stem.lower()}.{ending}")
    person.shown[src] = "portrait"
    size = person.pick('||width="180"|width="150" height="200"|style="width:220px"|width="250" height="250"')
    return f'<img src="{src}" alt="{person.pick(f"||{person.name}|Photo|alt text")}" {size}>'


def _logo(person: Person) -> str:
    src = person.filled(person.pick("/img/logo.png|@.gif|header#.jpg|@-wordmark.svg|@.png"))
    return (
        f'<a href="https://www.{person.host}/"><img src="{src}" {person.pick("|height=60|width=600 height=90")}></a>'
        * person.chance(0.6)
    )


def _contact(person: Person) -> str:
    rows = []
    if person.chance(0.65):
        lines = person.address()
        person.say("address", " ".join(lines))
        label = person.pick("Office|Address|Mailing address|" + ("|" if len(lines) > 1 else "Office"))
        rows.append((label, person.pick("<br>|, ").join(lines)))
    for prop, chance, labels in (
        ("phone", 0.55, "Phone|Tel|Tel.|Office phone|Telephone|Voice|T"),
        ("fax", 0.6 if person.is_old else 0.1, "Fax|FAX|F"),
    ):
        rows += [(person.pick(labels), person.say(prop, person.phone()))] if person.chance(chance) else []
    if person.chance(0.85):
        person.say("email", f"{person.user}@{person.host}")
        printed = (
            person.pick(_EMAILS)
            .replace("~", person.user)
            .replace("^", person.host)
            .replace("*", person.host.replace(".", " dot "))
        )
        rows.insert(person.random.choice((0, len(rows))), (person.pick("Email|E-mail|Email|Contact|"), printed))
    if person.chance(0.15):
        helper = person.someone()
        rows += [
            (
                person.pick("Assistant|Secretary|Administrative assistant"),
                f"{helper}<br>Phone: {person.phone()}<br>{helper.split()[0].lower()}@{person.host}",
            )
        ]
    form = person.pick(
        "{0}: {1}<br>|{0}: {1}<br>|<b>{0}:</b> {1}<br>|<tr><td>{0}<td>{1}|<dt>{0}<dd>{1}|<p>{0}: {1}</p>"
    )
    markup = "".join(
        form.format(*row) if row[0] else form.format("", row[1]).replace(": ", " ", 1).replace(":</b>", "</b>")
        for row in rows
    )
    return f"<table>{markup}</table>" if "<tr>" in form else f"<dl>{markup}</dl>" if "<dt>" in form else markup


def _body(person: Person) -> str:
    has_list = person.chance(0.45)
    sections = (
        [
            (
                person.pick("About me|Biography|Short Bio||"),
                f"<p>{careers.biography(person, not has_list or person.chance(0.2))}</p>",
            )
        ]
        if person.chance(0.85)
        else []
    )
    later = (
        [
            (
                person.pick("Education|Education|EDUCATION|Academic Degrees|Educational Background"),
                careers.education(person),
            )
        ]
        if has_list
        else []
    )
    if "interests" not in person.labels and person.chance(0.6):
        interests = [person.say("interests", interest.capitalize()) for interest in person.interests]
        later.append(
            (
                person.pick("Research Interests|Interests|Research Areas|Areas of Expertise"),
                careers.listed(person, interests) if person.chance(0.7) else ", ".join(interests),
            )
        )
    others = (
        ("Experience|Employment|Appointments", careers.experience, 0.25),
        ("Students|Alumni|Group|Who I work with", careers.students, 0.3),
        ("News|Recently", careers.news, 0.3),
        ("Selected Publications|Papers|Research", careers.papers, 0.5),
    )
    later += [(person.pick(titles), write(person)) for titles, write, chance in others if person.chance(chance)]
    person.random.shuffle(later)
    heading = person.pick("<h2>~</h2>|<h2>~</h2>|<h3>~</h3>|<p><b>~:</b></p>|<div class=title>~</div>")
    return "".join(
        f"<div>{heading.replace('~', title) if title else ''}{text}</div>" for title, text in sections + later
    )


def _foot(person: Person) -> str:
    office = (
        f"{person.word()} Campus, {', '.join(person.address())}<br>Main switchboard: {person.phone()}"
        f"<br>info@{person.host}"
    )
    return person.pick(
        f"Last modified: May 3, {person.now}|Comments to <a href='mailto:webmaster@{person.host}'>the "
        f"webmaster</a>|© {person.now} {person.name}. Theme by {person.someone()}."
        f"|<div class=footer>{office}</div>|"
    )


def _json_ld(person: Person) -> str:
    if person.is_old or person.chance(0.85):
        return ""
    facts: dict[str, object] = {
        "@type": "Person",
        "name": person.name,
        "jobTitle": person.say("position", person.position),
    }
    facts["worksFor"] = {"@type": "Organization", "name": person.say("affiliation", person.employer)}
    for key, prop, value in (
        ("email", "email", f"{person.user}@{person.host}"),
        ("telephone", "phone", person.phone()),
        ("address", "address", ", ".join(person.address())),
        ("image", "photo", f"https://{person.host}/media/{person.word()}.jpg"),
        ("knowsAbout", "interests", person.interests[0]),
    ):
        if prop not in person.labels and person.chance(0.7):
            facts[key] = person.say(prop, value)
    return f'<script type="application/ld+json">{orjson.dumps(facts).decode()}</script>'
