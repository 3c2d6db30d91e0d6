import json
import logging
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from peerlode_core import calls
from peerlode_core.telemetry import logs

TRACE = "0af7651916cd43dd8448eb211c80319c"


def line_of(message, error=None, secrets=()):
    record = logging.LogRecord("peerlode", logging.ERROR, "", 0, "%s", (message,), error and (type(error), error, None))
    return logs.JsonLines(logs.Setup("search", secrets)).format(record)


def logged_by(program, **variables):
    start = "import logging\nfrom peerlode_core.settings import Settings\nfrom peerlode_core.telemetry import logs\n"
    command = [sys.executable, "-c", f"{start}logs.start('search', Settings())\n{program}"]
    return list(map(json.loads, subprocess.run(command, env=variables, capture_output=True).stderr.splitlines()))


def test_a_line_names_its_service_request_and_trace():
    with calls.carrying(request_id="r1", traceparent=f"00-{TRACE}-b7ad6b7169203331-01", scopes="admin"):
        line = json.loads(line_of("Something happened."))
    assert line.keys() == {"time", "level", "service", "pid", "logger", "message", "request_id", "trace_id"}
    assert [line[name] for name in ("level", "service", "request_id", "trace_id")] == ["error", "search", "r1", TRACE]


@given(st.text(st.characters()), st.text(st.characters()))
def test_any_message_is_one_line_of_json_without_the_secret(before, after):
    line = line_of(f"{before}hunter2-xyzzy{after}", secrets=("hunter2-xyzzy",))
    assert len(line.splitlines()) == 1
    assert "hunter2-xyzzy" not in json.loads(line)["message"]


def test_contact_details_are_left_out():
    message = json.loads(line_of("No row for ana@example.org, tel. +44 20 7946 0000, in people."))["message"]
    assert "No row for" in message
    assert "example.org" not in message
    assert "7946" not in message


def test_an_exception_gives_its_type_and_place_but_not_its_message():
    title = "An unpublished manuscript"
    try:
        {}[title]
    except KeyError as error:
        line = line_of("A call failed.", error)
    assert title not in line
    assert json.loads(line)["error"] == "KeyError"
    assert "test_logs.py" in json.loads(line)["stack"][0]


def test_the_settings_secrets_are_hidden_in_every_form():
    lines = logged_by(
        "logging.getLogger('any').error('t0ken pa%2Fss pa/ss es-word')",
        PEERLODE_SERVICE_TOKEN="t0ken",
        PEERLODE_DATABASE_URL="postgresql://user:pa%2Fss@host/name",
        PEERLODE_ELASTICSEARCH_URL="https://user:es-word@host",
    )
    assert [line["message"] for line in lines] == ["*** *** *** ***"]


def test_warnings_and_uncaught_exceptions_are_json_too():
    program = "import threading, warnings\nwarnings.warn('old')\nt = threading.Thread(target=lambda: 1 / 0)\n"
    lines = logged_by(program + "t.start()\nt.join()\nraise KeyError")
    assert [line.get("error") for line in lines] == [None, "ZeroDivisionError", "KeyError"]


def test_a_client_library_says_a_thing_once_a_minute_and_we_say_it_each_time():
    lines = logged_by(
        "for name in 'kafka.net', 'peerlode_core.kafka':\n"
        "    for _ in range(3): logging.getLogger(name).info('detail'); logging.getLogger(name).error('down')"
    )
    assert [line["logger"] for line in lines] == ["kafka.net", *["peerlode_core.kafka"] * 6]
