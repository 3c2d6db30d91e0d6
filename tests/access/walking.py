"""Asks every operation of the OpenAPI document that only reads, with values that it has for each name of a field."""

import io
import re
import zipfile
from functools import reduce
from itertools import product
from operator import getitem
from urllib.parse import quote

TEXT = "coral bleaching and ocean warming in reefs"
VALUES = {
    "q": [TEXT],
    "text": [TEXT],
    "title": [TEXT],
    "paper": ["ex-1"],
    "venue": ["Journal of Reef Studies"],
    "topic": [0],
    "limit": [50],
}
NOT_ABOUT_PEOPLE = "get_metrics", "read_review_sheets"


def operations(server):
    document = server.read("/openapi.json")
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            scopes = [scope for way in operation["security"] for scope in way["bearer"]]
            yield operation | {"path": path, "method": method.upper(), "scopes": scopes, "document": document}


def start_reviews(server, headers, author, pool):
    """A call of each kind, finished."""
    manuscripts = [{"id": "m1", "title": TEXT, "authors": [{"person": author}, {"name": "Wei Lin"}]}]
    calls = [{"task": task, "with_conflicts": True} for task in ("reviewers", "panels")]
    calls += [{"task": "affinity", "pool": [{"person": person} for person in pool]}]
    for call in calls:
        done = server.finish(server.post("/v1/reviews", json=call | {"manuscripts": manuscripts}, headers=headers))
        assert done["job"]["state"] == "done", done
        yield done["job"]["id"]


def walk(server, headers, people, words, reviews=()):
    """Yields each operation's id, with an answer to it and the answer's text, less the people who were asked for."""
    for operation in operations(server):
        if operation["operationId"] in NOT_ABOUT_PEOPLE or "202" in operation["responses"]:
            continue
        if operation["method"] != "GET" and (operation["scopes"] != ["read"] or "/cancel" in operation["path"]):
            continue
        is_review = operation["path"].startswith("/v1/reviews")
        if "{job}" in operation["path"] and not is_review:
            continue
        values = VALUES | dict.fromkeys(("person", "source", "target"), people) | {"job": reviews}
        values |= {"q": [TEXT, *words], "name": ["Coral reefs"] if "/wiki/" in operation["path"] else words}
        values |= {"ids": [[*people, "ex-1"]], "entries": [[{"id": one} for one in people] + [{"name": words[0]}]]}
        values |= {"authors": [[{"id": one} for one in people]], "pool": [[one] for one in people]}
        for request in _requests(operation, values):
            answer = server.request(operation["method"], headers=headers, **request)
            text = _text_of(answer)
            for person in people if not answer.is_success or "json" in request or is_review else ():
                text = re.sub(f"{re.escape(person)}(?![0-9])", "", text)  # said back to the asker
            yield operation["operationId"], answer, text


def _requests(operation, values):
    """Each combination of the required fields, alone and with each optional field that there are values for."""
    parameters = (_resolved(operation, one) for one in operation.get("parameters", ()))
    fields = {(p["in"], p["name"]): (p.get("required"), p["schema"]) for p in parameters if p["in"] != "header"}
    if body := operation.get("requestBody"):
        shape = _resolved(operation, body["content"]["application/json"]["schema"])
        for name, schema in shape["properties"].items():
            fields["json", name] = name in shape.get("required", ()) or name == "title", schema
    choices = {}
    for (place, name), (is_required, schema) in fields.items():
        choices[place, name] = _resolved(operation, schema).get("enum") or values.get(name)
        assert choices[place, name] is not None or not is_required, f"VALUES needs {name!r}"
    required = [field for field in fields if fields[field][0]]
    optional = [[field] for field in fields if choices[field] and field not in required and field[1] != "limit"]
    for more in [], *optional:
        for chosen in product(*(choices[field] for field in required + more)):
            parts = {"path": {}, "query": {"limit": 50} if ("query", "limit") in fields else {}, "json": {}}
            for (place, name), value in zip(required + more, chosen, strict=True):
                parts[place][name] = quote(str(value), safe="") if place == "path" else value
            request = {"url": operation["path"].format(**parts["path"]), "params": parts["query"]}
            yield request | ({"json": parts["json"]} if body else {})


def _resolved(operation, schema):
    return reduce(getitem, schema["$ref"].split("/")[1:], operation["document"]) if "$ref" in schema else schema


def _text_of(answer):
    if not zipfile.is_zipfile(file := io.BytesIO(answer.content)):
        return answer.text + answer.headers.get("location", "")
    with zipfile.ZipFile(file) as workbook:
        return "".join(workbook.read(name).decode(errors="replace") for name in workbook.namelist())
