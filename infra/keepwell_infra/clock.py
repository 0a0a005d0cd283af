"""Instants are stored as whole microseconds since 1970, which every store compares exactly."""

import time
from datetime import UTC, date, datetime, timedelta

SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def now() -> int:
    return time.time_ns() // 1000


def to_instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def to_datetime(instant: int) -> datetime:
    return _EPOCH + timedelta(0, 0, instant)


def start_of(day: date) -> int:
    return (day - _EPOCH.date()).days * DAY
