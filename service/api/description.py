"""The OpenAPI description: FastAPI's, with the bodies that routes read themselves, and problems for its errors."""

from collections.abc import Iterable
from importlib.metadata import metadata
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema
from starlette.routing import BaseRoute

from service.api.problems import Problem, documented
from service.api.schemas import CheckRequest, RepairRequest

JSON_LINES = "application/x-ndjson"
TAKES_JSON_LINES = {
    "requestBody": {
        "required": True,
        "description": "One object on each line, with `document` and optionally `id`, `query` and any other columns.",
        "content": {JSON_LINES: {}},
    }
}

_SCHEMAS = "#/components/schemas/"
_OF_EVERY_REQUEST = documented(forbidden="A page on another site sent this, or the server has another name.")
_NOT_VALID = documented(unprocessable_entity="The request is not valid, or its document cannot be read.")


def takes_json(shape: type[BaseModel]) -> dict[str, Any]:
    content = {"application/json": {"schema": {"$ref": _SCHEMAS + shape.__name__}}}
    return {"requestBody": {"required": True, "content": content}}


def answers_with(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {}}}}


def describe(routes: Iterable[BaseRoute], needs_key: bool) -> dict[str, Any]:
    package = metadata("judgefix")
    description = get_openapi(
        title="judgefix", version=package["Version"], summary=package["Summary"], routes=[*routes]
    )
    shapes: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (shape, "validation") for shape in (CheckRequest, RepairRequest, Problem)
    ]
    schemas = description["components"]["schemas"]
    schemas |= models_json_schema(shapes, ref_template=_SCHEMAS + "{model}")[1]["$defs"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for operations in description["paths"].values():
        for operation in operations.values():
            _complete(operation, needs_key)
    return description


def _complete(operation: dict[str, Any], needs_key: bool) -> None:
    takes_input = "parameters" in operation or "requestBody" in operation
    added = _OF_EVERY_REQUEST | (_NOT_VALID if takes_input else {})
    responses = operation["responses"] | {str(status): response for status, response in added.items()}
    if not needs_key:
        operation.pop("security", None)
        responses.pop("401", None)
    operation["responses"] = dict(sorted(responses.items()))
