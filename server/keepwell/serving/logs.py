"""Logs that hold no memory text, query or secret."""

import logging
import traceback
from typing import Any, override

from keepwell_infra.errors import PartError

# These quote requests, and a request's path or body is private.
_SILENCED = ("mcp", "uvicorn.access")


class _Formatter(logging.Formatter):
    @override
    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. An exception's message may quote what a user sent."""
        lines: list[str] = []
        error = ei[1]
        while error is not None and len(lines) < 200:
            said = f": {error}" if isinstance(error, PartError | OSError) else ""
            lines += [*traceback.format_tb(error.__traceback__), f"{type(error).__name__}{said}\n"]
            error = error.__cause__
        return "".join(lines).rstrip()


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("keepwell", "keepwell_tenants", "keepwell_infra"):
        logging.getLogger(name).setLevel(level.upper())
    for name in _SILENCED:
        logging.getLogger(name).setLevel(logging.CRITICAL)
