"""The field types of requests: what each accepts, and how it is tidied. Sizes are in `sizes`."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, FailFast, Field, model_validator

from keepwell.store.kinds import Kind

ALL = "*"

# Validation runs on the event loop and describes each fault, so absurd input is stopped before it.
_FAR_TOO_MANY = 1000

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_VISIBLE = re.compile(r"[^\s\x00-\x1f\u200b-\u200d\ufeff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NAMESPACE = re.compile(r"[A-Za-z0-9._:/-]*")
_RECALL_TYPES = {"semantic": Kind.FACT, "episodic": Kind.EVENT, "procedural": Kind.PROCEDURE}


def _unicode(text: str) -> str:
    if _SURROGATE.search(text):
        raise ValueError("holds half of a surrogate pair, which is not Unicode text")
    return text


def _text(text: str) -> str:
    if not _VISIBLE.search(text):
        raise ValueError("must not be blank")
    return _unicode(text)


def _label(text: str) -> str:
    if _CONTROL.search(text := text.strip()):
        raise ValueError("must be one line, without control characters")
    return _unicode(text)


def _blank_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _namespace(name: str) -> str:
    if not _NAMESPACE.fullmatch(name):
        raise ValueError("may hold only letters, digits and . _ : / -")
    return name


def _tag_list(value: Any) -> Any:
    """Models send an array, a comma-separated string, or an array encoded in a string."""
    if not isinstance(value, str):
        return value
    if not value.lstrip().startswith("["):
        return [value]
    try:
        return json.loads(value)
    except ValueError, RecursionError:
        raise ValueError('must be a list such as ["ops", "db"]') from None


def _tags(tags: list[str]) -> list[str]:
    if len(tags) + sum(tag.count(",") for tag in tags) > _FAR_TOO_MANY:
        raise ValueError("holds far more than the limit (KEEPWELL_MAX_TAGS)")
    parts = (_label(part) for tag in tags for part in tag.split(","))
    return [*dict.fromkeys(filter(None, parts))]


def _kind(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    name = value.strip().lower()
    return _RECALL_TYPES.get(name, name) or None


def _moment(value: Any) -> datetime | None:
    if _blank_as_none(value) is None:
        return None
    try:
        text = value.isoformat() if isinstance(value, date) else value.strip().upper()
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except ValueError, AttributeError, OverflowError:
        raise ValueError("must be an ISO date or time: 2026-03-05 or 2026-03-05T14:30Z") from None


def _moment_or_end_of_day(value: Any) -> datetime | None:
    moment = _moment(value)
    day_only = isinstance(value, str) and len(value.strip()) <= len("2026-03-05")
    return datetime.combine(moment, time.max, UTC) if moment and day_only else moment


Text = Annotated[str, AfterValidator(_text)]
Name = Annotated[str, AfterValidator(_text), AfterValidator(_label)]
Label = Annotated[Name | None, BeforeValidator(_blank_as_none)]
Namespace = Annotated[str, AfterValidator(_namespace)]
TeamName = Annotated[str | None, Field(max_length=200)]
NamespaceOrAll = Annotated[str, AfterValidator(lambda n: n if n == ALL else _namespace(n))]
Tags = Annotated[list[str], FailFast(), BeforeValidator(_tag_list), AfterValidator(_tags)]
KindName = Annotated[Kind | None, BeforeValidator(_kind)]
Fraction = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Moment = Annotated[datetime | None, BeforeValidator(_moment)]
MomentOrEndOfDay = Annotated[datetime | None, BeforeValidator(_moment_or_end_of_day)]


class Input(BaseModel, extra="forbid", frozen=True):
    """A request. A misspelt field is refused, as ignoring it could file a memory wrongly."""

    synonyms: ClassVar[Mapping[str, str]] = {
        "text": "content",
        "scope": "namespace",
        "project": "namespace",
        "memory_type": "kind",
        "tag": "tags",
    }

    @model_validator(mode="before")
    @classmethod
    def _accept_synonyms(cls, data: Any) -> Any:
        if isinstance(data, dict) and len(data) > _FAR_TOO_MANY:
            raise ValueError("There are far more fields than exist")
        if not isinstance(data, dict) or cls.synonyms.keys().isdisjoint(data):
            return data
        renamed = dict(data)
        for synonym, name in cls.synonyms.items():
            if synonym in data and name in cls.model_fields:
                value = renamed.pop(synonym)
                if renamed.get(name) is None:
                    renamed[name] = value
                elif value not in (None, renamed[name]):
                    raise ValueError(f"{synonym} is another name for {name}; give only one")
        return renamed
