"""A model as a URL's query, for the busiest routes: FastAPI would examine each parameter's type at every request."""

from typing import Any, Generic, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)


class InUrl(Generic[M]):
    def __init__(self, model: type[M]) -> None:
        self._model, schema = model, model.model_json_schema()
        fields: dict[str, Any] = schema["properties"]
        self._repeated = {name for name, field in fields.items() if field.get("type") == "array"}
        self._names = fields.keys()
        parameters = [
            {"name": name, "in": "query", "required": name in schema["required"]}
            | {"description": field["description"], "schema": field}
            for name, field in fields.items()
        ]
        self.openapi_extra = {"parameters": parameters}

    def read(self, request: Request) -> M:
        """As elsewhere, an unknown parameter is ignored."""
        query = request.query_params
        given = {name: query.getlist(name) if name in self._repeated else query[name] for name in self._names & query}
        try:
            return self._model.model_validate(given)
        except ValidationError as error:
            faults = [fault | {"loc": ("query", *fault["loc"])} for fault in error.errors()]
            raise RequestValidationError(faults) from None
