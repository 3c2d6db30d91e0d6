"""A call as the REST API has it, turned into its gRPC message."""

from collections.abc import Mapping
from typing import Any

from peerlode_core.stubs.search.v1.reviews_pb2 import Call

_OWN = "min_load", "max_load", "conflicts"


def call_message(fields: Mapping[str, Any]) -> Call:
    pool = [
        {name: member.get(name) for name in _OWN} | {"who": {name: member[name] for name in member.keys() - _OWN}}
        for member in fields["pool"]
    ]
    return Call(**{**fields, "pool": pool})
