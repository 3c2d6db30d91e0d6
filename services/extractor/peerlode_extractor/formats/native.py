"""The native format: JSON Lines, a paper a line."""

import orjson

from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.json import JsonFormat


def write(fields: Fields) -> bytes:
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)


JSON = JsonFormat("JSON Lines", lambda fields: (fields,), lambda value: "authors" in value)
