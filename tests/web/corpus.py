"""What the page's tests import besides the example corpus. Everyone is made up."""

import json
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP_TITLE = '<img src=x onerror="window.attacked=1"> Glacier <script>window.attacked=1</script> melt'
MARKUP_NAME = "Ivo <b>Bold</b> Marrow"
MARKUP_VENUE = '<svg onload="window.attacked=1"> Letters'
MARKUP_PLACE = "<i>Slanted</i> Institute"


def _paper(key, title, year, *authors, venue="Polar Notes"):
    team = [{"name": one} if isinstance(one, str) else one for one in authors]
    return {"id": key, "title": title, "year": year, "venue": venue, "authors": team}


def _marked():
    ivo = {"name": MARKUP_NAME, "id": "ivo", "affiliation": MARKUP_PLACE}
    for year in 2020, 2022:
        title = f"{MARKUP_TITLE} in {year}"
        yield _paper(f"marked-{year}", title, year, ivo, {"name": "Runa Feld", "id": "runa"}, venue=MARKUP_VENUE)


def _to_correct():
    """A person for each kind of correction, so that no test depends on another."""
    for key, name in ("ada", "Ada Fennick"), ("bo", "Bo Tallis"), ("cy", "Cy Wrenfield"), ("di", "Di Marlowe"):
        for number, subject in enumerate(("Permafrost cores", "Sea ice drift", "Tundra moss"), 1):
            yield _paper(f"{key}-{number}", f"{subject} at station {key}", 2018 + number, {"name": name, "id": key})
    yield _paper("ada-other", "Aurora counts", 2023, {"name": "A. Fennick-Roe", "id": "ada-other"})
    yield _paper("ed-1", "Snow algae blooms", 2023, {"name": "Ed Quillon", "id": "ed"})


def _close_calls():
    """Holders of a common name, with ever more in common: somewhere between, the evidence is even."""
    given = iter(("Jing", "Lei", "Min", "Yan", "Hui", "Tao", "Bin", "Jun", "Ping", "Hong", "Xin", "Yu"))
    titles = "Basalt weathering rates", "Organ tuning in chapels", "Basalt erosion", "Basalt weathering and soil rates"
    for venue in "Stone Review", "Polar Notes":
        for gap in 0, 9:
            for title in titles[1:]:
                name = f"{next(given)} Wang"
                yield _paper(f"{name} 1", f"{titles[0]} of {name[:-5]}dale", 2012, name, venue="Stone Review")
                yield _paper(f"{name} 2", f"{title} near {name[:-5]}ford", 2012 + gap, name, venue=venue)


def papers():
    example = map(json.loads, (EXAMPLES / "papers.jsonl").read_text(encoding="utf-8").splitlines())
    bridge = _paper(
        "bridge",
        "Speech recognition for divers on coral reefs",
        2021,
        {"name": "Tobiah Okonkwo-Reyes", "affiliation": "Port Arlen Marine Institute"},
        {"name": "Femi Adarkwah", "affiliation": "University of Tarnmouth"},
    )
    return [*example, bridge, *_marked(), *_to_correct(), *_close_calls()]
