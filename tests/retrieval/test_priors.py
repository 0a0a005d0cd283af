"""Priors break near-ties, and nothing more."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import ok
from tests.samples import NOTES


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def signals(user, query, **fields):
    return user.search(query, explain=True, **fields)[0]["explain"]["signals"]


@pytest.mark.parametrize(
    ("favoured", "other"),
    [
        ({"importance": 0.9}, {}),
        ({"pinned": True}, {}),
        ({"kind": "constraint"}, {}),
        ({"kind": "decision"}, {}),
        ({"occurred_at": days_ago(2)}, {"occurred_at": days_ago(400)}),
        (
            {"kind": "procedure", "occurred_at": days_ago(90)},
            {"kind": "event", "occurred_at": days_ago(90)},
        ),
    ],
)
def test_of_two_equal_matches_the_favoured_one_wins_although_stored_first(user, favoured, other):
    first = user.store("Backups go to the cellar", key="x1", **favoured)
    user.store("Backups go to the cellar", key="x2", **other)
    assert user.search("where do backups go")[0]["id"] == first


def test_every_prior_together_does_not_lift_a_worse_match(user):
    best = user.store("I am allergic to penicillin", importance=0, occurred_at="2001-01-01")
    user.store_all(
        {"content": text, "importance": 1, "pinned": True, "kind": "constraint"}
        for text in [*NOTES[1:], "Takes vitamin D in winter"]
    )
    for query in ("what am I allergic to", "can I take penicillin", "drug allergies"):
        assert user.search(query)[0]["id"] == best


def test_deliberate_use_counts_and_automatic_recall_does_not(user):
    user.store("Plays the oboe")

    def use_after_a_search(**fields):
        for _ in range(3):
            user.search("oboe", **fields)
        ok(user.request("GET", "/v1/audit", user.owner_key))  # Which writes the backlog.
        return signals(user, "oboe", automatic=True).get("use")

    assert use_after_a_search(automatic=True) is None
    assert use_after_a_search()["value"] > 0


TWINS = [
    (
        "I like olives",
        "I do not like olives",
        ["olives", "do I like olives?", "what food do I like"],
    ),
    ("I eat meat", "I no longer eat meat", ["do I eat meat"]),
    ("We deploy on Tuesdays", "We deploy on Thursdays", ["when do we deploy"]),
    ("The cache holds 512 MB", "The cache holds 256 MB", ["how big is the cache"]),
    ("I live in Porto", "I live in Oslo", ["where do I live"]),
]


@pytest.mark.parametrize(("one", "other", "questions"), TWINS)
@pytest.mark.parametrize("backwards", [False, True])
def test_of_two_near_twins_the_later_ranks_first(user, one, other, questions, backwards):
    earlier, later = (other, one) if backwards else (one, other)
    user.store(earlier, importance=0.8)
    user.store(later)
    for question in questions:
        assert user.found(question)[:2] == [later, earlier]
        assert user.found(question, limit=1) == [later]
    assert user.found(earlier)[:2] == [earlier, later]
    user.store(earlier)  # A repeat is the latest statement.
    assert user.found(questions[0])[0] == earlier


@pytest.mark.parametrize(
    ("wanted", "later", "question"),
    [
        ("Staging uses port 5433", "Production uses port 5432", "which port does staging use"),
        ("Allergic to penicillin", "Allergic to peanuts", "which medicines am I allergic to"),
        ("My sister is called Ana", "My dog is called Ana", "sibling's name"),
    ],
)
def test_a_question_that_tells_twins_apart_gets_the_one_it_asks_for(user, wanted, later, question):
    user.store_all([wanted, later])
    assert user.found(question)[0] == wanted
