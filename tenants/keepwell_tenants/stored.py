"""For models that are read straight from a row."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from keepwell_infra.clock import to_datetime

Instant = Annotated[
    datetime, BeforeValidator(lambda value: to_datetime(value) if isinstance(value, int) else value)
]


class Stored(BaseModel, from_attributes=True):
    pass
