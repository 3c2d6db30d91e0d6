import json

from benchmarks.command import output_of, run, serving
from tests.extractor.enriching.test_enrichments import KELD, PAPERS, QUICK, homepage


def test_profiles_from_the_command_line(tmp_path):
    data, papers, page, people = (tmp_path / name for name in ("data", "papers.jsonl", "my page.html", "people.txt"))
    papers.write_text("\n".join(map(json.dumps, PAPERS)))
    page.write_text(homepage("Wei Wang", "Norvik Institute of Technology"))
    people.write_text(f"Odile Ferrandiz\nWei Wang ({KELD})\n")
    with serving(data, **QUICK):
        output_of(data, "import", papers)
        assert "1 waiting for review" in run(data, "enrich", "--page", page, "--name", "Wei Wang").stderr
        (waiting,) = json.loads(output_of(data, "pages", "--format", "json"))["items"]
        output_of(data, "accept", waiting["id"], "cells")
        edited = output_of(data, "edit", "cells", "interests", "cathodes", "=anodes", "--format", "csv")
        assert "interests,'=anodes,1.0,edit by " in edited
        assert "position,Associate Professor," in edited
        assert "CATEGORIES:cathodes,=anodes" in output_of(data, "export", "profiles", "--format", "vcard")
        assert "2 with no page" in run(data, "enrich", "--people", people).stderr
    output_of(data, "erase", "cells", "--yes", **QUICK)
    assert not [path for path in data.glob("*/store*") if b"my page" in path.read_bytes()]
