import re
from pathlib import Path

import jsonschema_rs
import pytest
import schemathesis

from peerlode_gateway.openapi.document import notes
from tests.gateway.document import DOCUMENT, OPERATIONS, SHAPES, fields_of, resolved

PINNED = Path(__file__).with_name("operations.txt")
# Each of these lists is as long as its request, or as its limit, and so has one page.
ONE_PAGE = {"complete_query", "look_up_people", "look_up_papers", "look_up_venues", "resolve_pool", "refresh_harvests"}


def answer_of(operation):
    success = next(response for status, response in operation["responses"].items() if status.startswith("2"))
    return resolved(success.get("content", {}).get("application/json", {}).get("schema", {}))


def lacking(rule):
    return [name for name, operation in OPERATIONS.items() if not rule(operation)]


def test_operation_ids_stay_what_they_are():
    """Generated clients call them. Add a line for a new one, and change none."""
    lines = [f"{name} {operation['method']} {operation['path']}" for name, operation in OPERATIONS.items()]
    assert sorted(lines) == PINNED.read_text().splitlines()
    assert len(lines) == sum(map(len, DOCUMENT["paths"].values()))


def test_the_document_is_valid_and_is_what_a_server_gives(scratch):
    schemathesis.openapi.from_dict(DOCUMENT).validate()
    assert scratch.read("/openapi.json") == DOCUMENT


def test_names_are_regular():
    outside = {path for path in DOCUMENT["paths"] if not re.fullmatch(r"/v1(/[a-z]+|/\{[a-z]+\})+", path)}
    assert outside == {"/healthz", "/readyz", "/metrics"}
    assert lacking(lambda operation: re.fullmatch("[a-z]+(_[a-z]+)+", operation["operationId"])) == []
    assert [name for name in SHAPES if not re.fullmatch("[A-Z][A-Za-z]+", name)] == []


def test_everything_is_described():
    tags = {tag["name"] for tag in DOCUMENT["tags"]}
    assert lacking(lambda operation: not operation["description"].startswith("Needs")) == []
    assert lacking(lambda operation: len(operation["tags"]) == 1 and operation["tags"][0] in tags) == []
    assert lacking(lambda operation: all(resolved(one).get("description") for one in operation["parameters"])) == []


def test_every_answer_has_a_type_and_every_error_is_a_problem():
    for name, operation in OPERATIONS.items():
        for status, response in operation["responses"].items():
            content = resolved(response).get("content", {})
            if status >= "400":
                assert list(content) == ["application/problem+json"], name
            elif status in ("200", "201", "202"):
                assert content, name
                assert answer_of(operation) or list(content) != ["application/json"], name


def test_every_list_is_paged_by_cursor():
    lists = {name: one for name, one in OPERATIONS.items() if "items" in answer_of(one).get("properties", ())}
    assert [name for name, one in lists.items() if "next_cursor" not in answer_of(one)["required"]] == []
    assert {name for name, one in lists.items() if not {"limit", "cursor"} <= fields_of(one)} == ONE_PAGE
    assert lacking(lambda one: one["operationId"] in lists or not one["operationId"].startswith("list_")) == []


def test_every_job_can_be_read_watched_and_cancelled():
    jobs = [
        answer_of(one)
        for one in OPERATIONS.values()
        if "Location" in one["responses"].get("202", {}).get("headers", ())
    ]
    getters = [one for one in OPERATIONS.values() if one["path"].endswith("{job}") and answer_of(one) in jobs]
    assert all(job in map(answer_of, getters) for job in jobs)
    assert len(getters) >= 6
    for getter in getters:
        assert {f"{getter['path']}/events", f"{getter['path']}/cancel"} <= DOCUMENT["paths"].keys()


def test_every_request_has_an_example():
    """That they work is tested with schemathesis."""

    def has_examples(operation):
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {"examples": "no need"})
        return "examples" in body and all("example" in one for one in operation["parameters"] if one.get("required"))

    assert lacking(has_examples) == []


@pytest.mark.parametrize("shape", notes()["shapes"])
def test_the_examples_of_answers_fit_their_fields(shape):
    for field, example in notes()["shapes"][shape].items():
        jsonschema_rs.validate(SHAPES[shape]["properties"][field] | {"components": DOCUMENT["components"]}, example)


def test_no_note_is_for_an_operation_that_is_gone():
    assert (notes()["bodies"].keys() | notes()["queries"].keys()) - OPERATIONS.keys() == set()
