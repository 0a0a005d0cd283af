from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepwell.text.periods import find

TODAY = date(2026, 4, 16)  # A Thursday.


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("what happened on 2026-03-05?", "2026-03-05", "2026-03-05"),
        ("at 2026-03-05T10:00:00Z", "2026-03-05", "2026-03-05"),
        ("notes from 2025-11", "2025-11-01", "2025-11-30"),
        ("on 25/03/2026", "2026-03-25", "2026-03-25"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("on May 8th 2023", "2023-05-08", "2023-05-08"),
        ("on the 3rd of Feb", "2026-02-03", "2026-02-03"),
        ("Sept. 2024 trip", "2024-09-01", "2024-09-30"),
        ("what did I do IN MARCH", "2026-03-01", "2026-03-31"),
        ("in May", "2025-05-01", "2025-05-31"),
        ("last April", "2025-04-01", "2025-04-30"),
        ("in March last year", "2025-03-01", "2025-03-31"),
        ("the last week of August 2023", "2023-08-01", "2023-08-31"),
        ("summer 2022", "2022-06-01", "2022-08-31"),
        ("last winter", "2025-12-01", "2026-02-28"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("yesterday's lunch", "2026-04-15", "2026-04-15"),
        ("the day before yesterday", "2026-04-14", "2026-04-14"),
        ("this morning", "2026-04-16", "2026-04-16"),
        ("last week", "2026-04-06", "2026-04-14"),
        ("this month", "2026-04-01", "2026-04-30"),
        ("last month", "2026-03-01", "2026-03-31"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("three days ago", "2026-04-13", "2026-04-13"),
        ("5 months ago", "2025-11-01", "2025-11-30"),
        ("in the last 3 days", "2026-04-13", "2026-04-16"),
        ("last Thursday", "2026-04-09", "2026-04-09"),
        ("tomorrow", "2026-04-17", "2026-04-17"),
        ("next month", "2026-05-01", "2026-05-31"),
        ("since August", "2025-08-01", "2026-04-16"),
        ("last weekend", "2026-04-11", "2026-04-12"),
    ],
)
def test_a_named_period(query, first, last):
    assert find(query, TODAY).periods[0] == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    "query",
    [
        "May I have the key?",
        "port 2024",
        "this may break",
        "step 2 may fail",
        "we march on",
        "ask April about it",
        "release 1.2.2024",
        "2026-02-31",
        "in marketing",
        "my last name",
        "deploys on Tuesdays",
        "ERR-2024-11",
    ],
)
def test_words_that_only_look_like_dates(query):
    assert find(query, TODAY).periods == []


def test_a_month_without_a_year_means_that_month_in_any_recent_year():
    assert [period.first.year for period in find("in March", TODAY).periods][:3] == [
        2026,
        2027,
        2025,
    ]


WORDS = "in last this past 999 31 29 0 feb may 2024 1900-01 years days ago of the winter , /"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=8).map(" ".join))
def test_any_query_gives_well_formed_periods(query):
    assert all(period.first <= period.last for period in find(query, TODAY).periods)
