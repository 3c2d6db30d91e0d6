import re
from pathlib import Path

from peerlode.cluster import channels

PROTOS = Path(__file__).parents[2] / "protos"
CHANGING = re.compile("Cancel|Correct|Decide|Edit|Exclude|Refresh|Remove|Replace|Resolve|Resume|Start|Submit|Undo")


def test_the_cluster_retries_every_call_that_changes_nothing_and_no_other():
    methods = {
        name for proto in PROTOS.rglob("*.proto") for name in re.findall(r"rpc (\w+)\(", proto.read_text("utf-8"))
    }
    retried = {read["method"] for read in channels._reading_methods()}
    assert "LookUp" in retried
    assert retried == {name for name in methods if not CHANGING.match(name)}
