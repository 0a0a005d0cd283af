"""Whether the stores and the model work."""

import logging
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from keepwell.services import Services
from keepwell_infra.errors import PartError

log = logging.getLogger(__name__)

State = Literal["ok", "failing"]


class Readiness(BaseModel):
    status: State
    parts: dict[str, State]


def check_readiness(services: Services) -> Readiness:
    parts = {
        "database": _try(services.database.check),
        "index": _try(services.indexes.check),
        "model": _try(lambda: services.model.embed("ready")),
    }
    return Readiness(status="failing" if "failing" in parts.values() else "ok", parts=parts)


def _try(check: Callable[[], object]) -> State:
    try:
        check()
    except PartError as error:
        log.error("Not ready: %s", error)
        return "failing"
    return "ok"
