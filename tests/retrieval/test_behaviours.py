"""What a search must do, through the API and the real model."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.samples import NOTES, filler


@pytest.fixture(scope="module")
def person(server):
    user = server.new_user()
    user.store_all(NOTES)
    return user


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def test_a_memory_queried_with_its_own_text_comes_first(user):
    texts = [
        *NOTES,
        "yes",
        "I like olives",
        "I like olives a lot",
        "to be or not to be",
        "?!",
        "Use git branch -D",
        "Use git branch -d",
    ]
    user.store_all(texts)
    assert [user.found(text)[0] for text in texts] == texts


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("which medicines must I avoid?", "penicillin"),
        ("what is the user's job", "nurse"),
        ("when do releases go out", "Tuesdays"),
        ("do I have any pets", "beagle"),
        ("PENICILLIN", "penicillin"),
    ],
)
def test_a_paraphrase_finds_the_note(person, query, word):
    assert any(word in content for content in person.found(query)[:3])


@pytest.mark.parametrize(
    ("template", "identifiers"),
    [
        (
            "The gateway fails with {} under load",
            ["ERR_CONN_4821", "ERR_CONN_4812", "ERR_CONN_8421"],
        ),
        (
            "The retry logic is in {}",
            ["src/api/client.py", "src/client/api.py", "lib/api/client.py"],
        ),
        ("We pinned the driver at {}", ["2.14.1", "2.1.14", "1.14.2"]),
        ("The leak was fixed in {}", ["9fceb02d", "9fceb20d", "d20becf9"]),
    ],
)
def test_the_only_memory_with_an_identifier_comes_first(user, template, identifiers):
    user.store_all([*NOTES, *map(template.format, identifiers)])
    for identifier in identifiers:
        assert user.found(identifier)[0] == template.format(identifier)
        assert user.found(f"what about {identifier}?")[0] == template.format(identifier)


def test_words_find_the_identifiers_made_of_them(user):
    code = ["Call getUserId before rendering", "The user_id column is indexed"]
    user.store_all([*NOTES, "The user prefers short answers", "Bring photo ID to vote", *code])
    assert set(user.found("user id")[:2]) == set(code)


def test_a_sentence_at_the_end_of_the_longest_note_is_found_and_shown(user):
    ending = " The spare key to the boathouse is under the blue flowerpot."
    note = " ".join(filler(3000))[: 100_000 - len(ending)] + ending
    long_id, *_ = user.store_all([note, *NOTES])
    hits = user.search("where is the spare boathouse key")
    assert (hits[0]["id"], hits[0]["content"]) == (long_id, note)
    assert ending.strip() in hits[0]["passage"]
    assert len(hits[0]["passage"]) <= 500
    assert [hit["id"] for hit in hits].count(long_id) == 1


def test_a_long_note_does_not_crowd_out_other_memories(user):
    short = [f"Harbour ferry number {n} leaves from pier {n}" for n in range(5)]
    user.store_all(["The harbour ferry timetable is posted at the pier. " * 1500, *short])
    assert set(user.found("harbour ferry timetable")) >= set(short)


CJK = {
    "花生": "我对花生过敏，吃了会呼吸困难",
    "我的猫叫什么名字": "我的猫叫小雪，今年三岁了",
    "会议": "每周一上午十点开团队会议",
    "引っ越し": "来月、大阪に引っ越します",
    "コーヒー": "毎朝ブラックコーヒーを飲みます",
    "서울": "저는 서울에서 태어났습니다",
    "자전거": "주말마다 자전거를 탑니다",
}


def test_chinese_japanese_and_korean_words_are_found_inside_longer_text(user):
    user.store_all([*NOTES, *CJK.values()])
    assert {query: user.found(query)[0] for query in CJK} == CJK


@pytest.mark.parametrize(
    "query", ["zoe cafe", "ZOË CAFÉ", "Zoe\u0308 cafe\u0301", "ｚｏｅ ｃａｆｅ"]
)
@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
def test_accents_case_and_unicode_form_do_not_matter(person, query, mode):
    assert "Zoë" in person.found(query, mode=mode)[0]


def test_a_named_period_narrows_by_when_it_happened(user):
    last_week = datetime.now(UTC).weekday() + 5
    times = {
        "yesterday": days_ago(1),
        "last week": days_ago(last_week),
        "in March 2024": "2024-03-20",
        "on 2023-07-05": "2023-07-05T09:00:00Z",
        "today": days_ago(0),
    }
    others = [
        {"content": f"Had lunch at table {n}", "occurred_at": "2022-10-01"} for n in range(99)
    ]
    ids = user.store_all([{"content": "Had lunch out", "occurred_at": t} for t in times.values()])
    user.store_all(others)
    assert [user.search(f"where did I have lunch {when}")[0]["id"] for when in times] == ids


@pytest.mark.parametrize("query", ["May I see the port?", "port 2024"])
def test_words_that_only_look_like_dates_do_not(user, query):
    user.store("The port is open", occurred_at="2024-05-10")
    assert "when" not in user.search(query, explain=True)[0]["explain"]["signals"]


def test_the_answer_in_the_next_turn_is_found(user):
    turns = [*filler(40), "Ana: Which colour did you paint the shed?", "Ben: Teal!", *filler(40, 1)]
    user.store_all([{"content": turn, "session": "chat"} for turn in turns])
    assert "Ben: Teal!" in user.found("what colour is the shed")[:4]


def test_a_named_author_is_favoured(user):
    by_ana, _ = user.store_all(
        [
            {"content": f"The launch should wait {n} days", "author": a}
            for n, a in enumerate(["Ana", "Ben"])
        ]
    )
    assert user.search("what did Ana say about the launch")[0]["id"] == by_ana


def test_a_key_or_tag_finds_its_memory(user):
    user.store_all(NOTES)
    pool = user.store("Keep it at 8", key="db-pool", tags=["tuning"])
    assert user.search("db pool")[0]["id"] == user.search("tuning")[0]["id"] == pool


@pytest.mark.parametrize("kind", ["turn", "observation"])
def test_a_fact_is_not_buried_by_captured_material_on_its_subject(user, kind):
    fact = "The billing service uses PostgreSQL"
    user.store(fact)
    forms = [
        "Ran the billing service database migration, step {}",
        "Which database does the billing service use in test {}?",
        "Checked the billing service logs for database errors, attempt {}",
    ]
    user.store_all(
        {"content": forms[n % 3].format(n), "kind": kind, "session": f"s{n // 50}"}
        for n in range(2000)
    )
    assert fact in user.found("what database does the billing service use")[:3]


@pytest.mark.parametrize(
    "text", ['"quoted', "a AND b", "NOT", "100%", "_", "🎉", "a\0b", "x", "*", "' OR 1=1 --"]
)
def test_odd_queries_are_just_text(user, text):
    user.store_all([*NOTES[:5], text])
    assert user.found(text)[0] == user.found(text, mode="keyword")[0] == text


def test_an_unrelated_question_gets_nothing_or_a_few_weak_hits(person):
    questions = ["explain quantum chromodynamics", "who won the 1966 world cup", "xqzt vbnm"]
    answers = [person.search(question) for question in questions]
    assert all(len(hits) <= 3 and all(h["strength"] == "weak" for h in hits) for hits in answers)
    assert [] in answers


def test_scores_fall_with_rank_and_min_score_cuts(person):
    question = {"query": "what do I like to eat and drink", "automatic": True}
    hits = person.search(**question)
    scores = [hit["score"] for hit in hits]
    assert 1 >= scores[0] > scores[-1] >= 0
    assert scores == sorted(scores, reverse=True)
    assert len(person.search(**question, min_score=scores[1] - 0.001)) == 2


def test_keyword_mode_needs_a_shared_word(person):
    assert person.found("medicines", mode="keyword") == []
    assert person.found("allergic", mode="keyword") == [NOTES[0]]


def test_explain_adds_up(person):
    explanation = person.search("allergic to what?", explain=True)[0]["explain"]
    parts = [part["value"] * part["weight"] for part in explanation["signals"].values()]
    assert sum(parts) == pytest.approx(explanation["total"], abs=0.01)


FILTERS = [
    ({"tags": ["50%_off"]}, {"tags": ["50%_OFF", "unused"]}),
    ({"kind": "decision"}, {"kind": "decision"}),
    ({"author": "Ana"}, {"author": "Ana"}),
    ({"importance": 0.9}, {"min_importance": 0.9}),
    ({"namespace": "rare"}, {"namespace": "rare"}),
    ({"occurred_at": "2020-02-02"}, {"after": "2020-02-02", "before": "2020-02-03"}),
]


def test_filters_apply_before_the_top_results_are_cut(user):
    common = {"tags": ["50x_off", "50%-off"], "occurred_at": "2020-02-03"}
    user.store_all({"content": f"Garden watering note {n}"} | common for n in range(500))
    for number, (fields, filters) in enumerate(FILTERS):
        texts = [f"Bought a garden hose of {number}{n} metres" for n in range(3)]
        user.store_all({"content": text} | fields for text in texts)
        assert sorted(user.found("garden watering note", **filters)) == texts
        assert sorted(user.listed(**filters)) == texts


def test_a_question_that_names_only_a_day_gets_that_day(user):
    day = ["Fixed the login redirect bug", "Had dinner with my aunt", "Ordered new tyres"]
    user.store_all({"content": text, "occurred_at": days_ago(1)} for text in day)
    user.store("Went to the gym", occurred_at=days_ago(40))
    for question in ("what did I do yesterday?", f"what happened on {days_ago(1)[:10]}"):
        hits = user.search(question)
        assert {(hit["content"], hit["strength"]) for hit in hits} == {(t, "strong") for t in day}


def test_today_in_a_question_does_not_favour_whatever_was_stored_today(user):
    user.store("My favourite band plays jazz", occurred_at=days_ago(90))
    user.store("Bought a new phone charger")
    assert "jazz" in user.found("what music should I play today")[0]


def test_a_heading_is_no_speaker(user):
    user.store_all(["Decision: use tabs for indentation", "Chose PostgreSQL over MongoDB"])
    assert "PostgreSQL" in user.found("what decision did we make about the database")[0]


@pytest.mark.parametrize(
    ("stored", "question"),
    [
        ("I use a standing desk", "do we use pnpm"),
        ("The gateway fails with ERR_CONN_4821", "ERR_CONN_9999"),
        ("来月、大阪に引っ越します", "我对花生过敏"),
    ],
)
def test_a_look_alike_is_not_strong(user, stored, question):
    user.store(stored)
    assert all(hit["strength"] == "weak" for hit in user.search(question))
