"""The periods that a query names, in English: "last week", "in March", "2026-03-05".

A month or a year counts only where the words around it make it a date, so "May I" and "port 2024"
name none. Days are UTC days.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

_YEARS_BACK = 10  # "In March" means any of the last ten.
_MAX_MENTIONS = 4

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNTS = {"a": 1, "a couple of": 2, "few": 4} | {word: n for n, word in enumerate(_NUMBERS, 1)}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}

_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|{'|'.join(_MONTH_NUMBERS)}|sept)\b\.?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_COUNT = rf"(?P<count>[0-9]{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_SEASON = rf"(?P<season>{'|'.join(_SEASON_STARTS)})"
_LEAD = r"(?:in|during|throughout|of|around|early|late|mid|from|since)[ -]"


class Period(NamedTuple):
    first: date
    last: date


type _Parts = dict[str, str]
type _Reader = Callable[[_Parts, date], list[Period]]


class Named(NamedTuple):
    periods: list[Period]
    rest: str
    """The query without the words that named them."""


def find(query: str, today: date) -> Named:
    text = " ".join(query.lower().split())
    if not _HINT.search(text):
        return Named([], query)
    mentions: list[list[Period]] = []
    for pattern, read in _READERS:
        for found in pattern.finditer(text):
            parts = {name: part for name, part in found.groupdict().items() if part}
            try:
                periods = read(parts, today)
            except ValueError:  # Looks like a date but is none, such as 2026-02-31.
                continue
            if "since " in text[max(found.start() - 6, 0) : found.end()]:
                begun = [period.first for period in periods if period.first <= today]
                periods = [Period(first, today) for first in begun[:1]]
            mentions.append(periods)
        text = pattern.sub("|", text)
    return Named([period for mention in mentions[:_MAX_MENTIONS] for period in mention], text)


def _months(year: int, month: int, count: int = 1) -> Period:
    """`count` months from `month`, which may lie outside 1 to 12."""
    first, after = (divmod(year * 12 + month - 1 + n, 12) for n in (0, count))
    return Period(date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1) - timedelta(1))


def _days(first: date, count: int = 1) -> Period:
    return Period(first, first + timedelta(count - 1))


def _in_years(parts: _Parts, today: date, in_year: Callable[[int], Period | None]) -> list[Period]:
    """The period in the named year, or else the latest, the coming and the earlier ones."""
    if "year" in parts:
        years = [int(parts["year"])]
    elif "which_year" in parts:
        years = [today.year - (parts["which_year"] == "last")]
    else:
        recent = [*filter(None, map(in_year, range(today.year + 1, today.year - _YEARS_BACK, -1)))]
        begun = [period for period in recent if period.first <= today]
        if parts.get("which") == "last":
            return [period for period in begun if period.last < today][:1]
        coming = [period for period in recent if period.first > today][-1:]
        if parts.get("which") == "next":
            return coming
        return begun[:1] + coming + ([] if "which" in parts else begun[1:])
    return [*filter(None, map(in_year, years))]


def _calendar(parts: _Parts, today: date) -> list[Period]:
    month = _MONTH_NUMBERS.get(parts["month"][:3]) or int(parts["month"])

    def in_year(year: int) -> Period | None:
        length = calendar.monthrange(year, month)[1]
        if "day" not in parts:
            return _months(year, month)
        day = int(parts["day"])
        return _days(date(year, month, day)) if day <= length else None

    return _in_years(parts, today, in_year)


def _numeric(parts: _Parts, today: date) -> list[Period]:
    """05/03/2026 is either day; both count."""
    readings = {(parts["a"], parts["b"]), (parts["b"], parts["a"])}
    return [
        period
        for day, month in sorted(readings)
        if int(month) <= 12
        for period in _calendar({"year": parts["year"], "month": month, "day": day}, today)
    ]


def _season(parts: _Parts, today: date) -> list[Period]:
    return _in_years(parts, today, lambda year: _months(year, _SEASON_STARTS[parts["season"]], 3))


def _year(parts: _Parts, _today: date) -> list[Period]:
    return [_months(int(parts["year"]), 1, 12)]


def _count(parts: _Parts) -> int:
    count = parts.get("count", "1")
    return _COUNTS.get(count) or int(count)


def _units_back(unit: str, count: int, today: date) -> Period:
    match unit:
        case "day":
            return _days(today - timedelta(count))
        case "week":
            return _days(today - timedelta(today.weekday() + 7 * count), 7)
        case "month":
            return _months(today.year, today.month - count)
        case _:
            return _months(today.year - count, 1, 12)


def _ago(parts: _Parts, today: date) -> list[Period]:
    return [_units_back(parts["unit"], _count(parts), today)]


def _this_or_last(parts: _Parts, today: date) -> list[Period]:
    period = _units_back(parts["unit"], {"last": 1, "this": 0, "next": -1}[parts["which"]], today)
    if parts["unit"] == "week" and parts["which"] == "last":
        # People also say it of a few days ago, so it runs on to the day before yesterday.
        return [Period(period.first, max(period.last, today - timedelta(2)))]
    return [period]


def _up_to_now(parts: _Parts, today: date) -> list[Period]:
    return [Period(today - timedelta(_count(parts) * _UNIT_DAYS[parts["unit"]]), today)]


def _last_weekday(parts: _Parts, today: date) -> list[Period]:
    weekend = parts["weekday"] == "weekend"
    weekday = _WEEKDAYS.index("saturday" if weekend else parts["weekday"])
    return [_days(today - timedelta((today.weekday() - weekday) % 7 or 7), 1 + weekend)]


def _days_ago(count: int) -> _Reader:
    return lambda _parts, today: [_days(today - timedelta(count))]


_IN_YEAR = rf"(?:,? ?(?:of )?(?:{_YEAR}|(?P<which_year>this|last) year))"
# The more exact forms come first, and take their words out of the text.
_FORMS: list[tuple[str, _Reader]] = [
    (rf"{_YEAR}[-/](?P<month>[01]?[0-9])[-/](?P<day>[0-3]?[0-9])(?:t[0-9:.]+z?)?", _calendar),
    (rf"(?P<a>[0-3]?[0-9])/(?P<b>[0-3]?[0-9])/{_YEAR}", _numeric),
    (rf"(?P<a>[0-3][0-9])\.(?P<b>[0-3][0-9])\.{_YEAR}", _numeric),
    (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)", _calendar),
    (rf"{_DAY} (?:of )?{_MONTH}{_IN_YEAR}", _calendar),
    (rf"{_MONTH} (?:the )?{_DAY}\b{_IN_YEAR}?", _calendar),
    (rf"{_MONTH}{_IN_YEAR}", _calendar),
    (rf"(?:(?:on|the|from|since|of) |(?![0-9]+ may\b)){_DAY} (?:of )?{_MONTH}", _calendar),
    (rf"(?:{_LEAD}|(?P<which>this|last|next) (?!may\b)|last (?=may\b)){_MONTH}", _calendar),
    (rf"{_SEASON}{_IN_YEAR}", _season),
    (rf"(?P<which>this|last|next) {_SEASON}", _season),
    (rf"(?:in|during|throughout|year|early|late|mid|end of|start of)[ -]{_YEAR}", _year),
    (rf"(?:last|past) {_COUNT} {_UNIT}", _up_to_now),
    (rf"(?:past|(?:in|over|during|within) the last) {_UNIT}(?! of\b)", _up_to_now),
    (rf"{_COUNT} {_UNIT} ago", _ago),
    (r"(?P<which>this|last|next) (?P<unit>week|month|year)(?! of\b)", _this_or_last),
    (rf"(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)}|weekend)(?! of\b| before\b)", _last_weekday),
    (r"day before yesterday", _days_ago(2)),
    (r"tomorrow", _days_ago(-1)),
    (r"yesterday|last night", _days_ago(1)),
    (r"today|tonight|this (?:morning|afternoon|evening)", _days_ago(0)),
]
_READERS = [(re.compile(rf"(?<![\w.-])(?:{form})(?!\w)"), read) for form, read in _FORMS]
# Most queries hold none of these, and skip the forms.
_HINT = re.compile(
    rf"[0-9]|day|night|ago|last|past|this|next|morrow|\b(?:{'|'.join(_MONTH_NUMBERS)})"
)
