"""The topic's messages are what docs/asyncapi.yaml says, and the protos can only grow."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest
import yaml

from peerlode_core.stubs.common.v1.common_pb2 import SourceId
from peerlode_core.stubs.events.v1.profile_pb2 import Degree, Profile, ProfileChanged
from peerlode_disambiguator.feed.messages import Message, event_of, message_of

ROOT = Path(__file__).parents[2]
DOCUMENT = yaml.safe_load((ROOT / "docs/asyncapi.yaml").read_text())


def is_valid(schema, value):
    return jsonschema_rs.Draft7Validator(schema | {"components": DOCUMENT["components"]}).is_valid(value)


def kinds_of(message):
    """The documented messages that it is."""
    headers = {name: value.decode() for name, value in message.headers}
    return [
        name
        for name, kind in DOCUMENT["components"]["messages"].items()
        if is_valid(kind["headers"], headers)
        and is_valid(kind["payload"], message.value and json.loads(message.value))
        and is_valid(kind["bindings"]["kafka"]["key"], message.key.decode())
    ]


def test_every_kind_of_real_event_is_documented_and_reads_back(network, paper):
    network.add(*map(paper, ["r1", "r2", "b1"]), paper("r3", id="w-1", orcid="0000-0002-1825-0097"))
    reef, events = network.author("r1"), network.news()
    network.correct("split", reef, papers=["r2"])
    network.correct("merge", reef, other=network.author("b1"))
    network.writer.undo_import(network.add(paper("m1")))
    events += network.news()
    network.correct("erase", reef)
    events += network.news()
    assert {(event.change, *kinds_of(message_of(event))) for event in events} == {
        *((change, "living") for change in ("created", "updated", "split")),
        *((change, "gone") for change in ("removed", "erased")),
        ("merged", "merged"),
        ("tombstone", "tombstone"),
    }
    assert [event_of(message_of(event)) for event in events] == events


def test_a_full_profile_and_one_too_large_are_documented():
    facts = {"position": "Lecturer", "degrees": [Degree(level="phd", date="2011")], "interests": ["kelp"]}
    profile = Profile(id="pl-p1", name="Noor Vance", paper_ids=(f"pl-w{n}" for n in range(1, 10**5)), **facts)
    event = ProfileChanged(person_id="pl-p1", version=1, change="created", time="2027-01-01T00:00:00Z", profile=profile)
    assert kinds_of(message := message_of(event)) == ["living"]
    assert json.loads(message.value)["profile"]["degrees"] == [
        {"level": "phd", "university": None, "major": None, "date": "2011"}
    ]
    assert not kinds_of(message._replace(value=message.value.replace(b'"version":1', b'"version":"1"')))


@pytest.mark.parametrize("kind", [Profile, Degree, SourceId])
def test_the_document_has_each_field_of_the_proto(kind):
    schema = DOCUMENT["components"]["schemas"][kind.__name__]
    assert set(schema["required"]) == set(schema["properties"]) == set(kind.DESCRIPTOR.fields_by_name)


@pytest.mark.parametrize("value", [None, b"\xff", b"7", b'{"version": "x"}'])
def test_a_stray_message_is_no_event(value):
    headers = message_of(ProfileChanged(person_id="pl-p1", version=1, change="removed", time="now")).headers
    assert event_of(Message(b"pl-p1", value, headers if value else [])) is None


def test_buf_refuses_a_renamed_field_of_the_public_profile(tmp_path):
    protos = shutil.copytree(ROOT / "protos", tmp_path / "protos")
    profile = protos / "peerlode/events/v1/profile.proto"
    profile.write_text(profile.read_text().replace("string orcid =", "string orc_id ="))
    command = [Path(sys.executable).with_name("buf"), "breaking", protos, "--against", protos / "baseline.binpb"]
    assert '"orcid" to "orc_id"' in subprocess.run(command, capture_output=True, text=True).stdout
