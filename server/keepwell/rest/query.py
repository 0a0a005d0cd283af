"""Query strings read by the same models as bodies, so that each field is declared once."""

from dataclasses import dataclass

from litestar.openapi.spec import OpenAPIType, Operation, Parameter, Schema
from pydantic import BaseModel

from keepwell.http.context import HttpRequest
from keepwell.http.schemas import plain_schema


def from_query[M: BaseModel](model: type[M], request: HttpRequest) -> M:
    """A repeated parameter is read as a comma-separated one."""
    values = request.query_params.dict()
    return model.model_validate({name: ",".join(each) for name, each in values.items()})


def documenting(model: type[BaseModel]) -> type[Operation]:
    """An operation class that lists the model's fields as query parameters."""
    parameters = [
        Parameter(
            name=name,
            param_in="query",
            description=field.get("description"),
            schema=Schema(
                type=OpenAPIType(field["type"]),
                enum=field.get("enum"),
                default=field.get("default"),
                minimum=field.get("minimum"),
                maximum=field.get("maximum"),
                items=Schema(type=OpenAPIType.STRING) if "items" in field else None,
            ),
        )
        for name, field in plain_schema(model)["properties"].items()
    ]

    @dataclass
    class QueryOperation(Operation):
        def __post_init__(self) -> None:
            self.parameters = [*(self.parameters or ()), *parameters]

    return QueryOperation
