import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepwell.text.terms import analyse, digest, hashes, likeness


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("user id", "call getUserId first"),
        ("user id", "the user_id column"),
        ("getuserid", "call getUserId first"),
        ("http server", "class HTTPServer"),
        ("main.py", "see src/app/main.py:42."),
        ("1.2.3", "released as v1.2.3"),
        ("9fceb02", "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("deploying", "We deployed it"),
        ("CAFE lodz", "Café in Łódź"),
        ("ｆｕｌｌ", "full"),
        ("東京", "来月東京に引っ越します"),
        ("서울", "저는 서울에서 삽니다"),
        ("C++", "I write C++ daily"),
        ("🎉", "shipped 🎉"),
    ],
)
def test_a_text_holds_every_term_of_a_query_that_should_find_it(query, text):
    assert hashes(query)
    assert set(hashes(query)) <= set(hashes(text))


@pytest.mark.parametrize("text", ["ERR_CONN_4821", "src/main.py", "v1.2.3", "5433", "東", "кошка"])
def test_what_the_model_cannot_tell_apart_is_literal(text):
    assert analyse(text)[0].literal


@pytest.mark.parametrize("text", ["penicillin", "self-care", "LGBTQ", "3rd", "12", "café"])
def test_ordinary_words_are_not_literal(text):
    assert not any(term.literal for term in analyse(text))


def test_stop_words_are_left_out():
    assert hashes("What is THE point of it") == hashes("point")


@given(st.text(), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_unicode_form_does_not_matter(text, form):
    assert hashes(unicodedata.normalize(form, text)) == hashes(text)


def test_a_digest_tells_the_same_text_from_the_same_words():
    texts = [" I like olives.\n", "i like  olives", "I do not like olives"]
    assert [likeness(digest("I like olives."), digest(text)) for text in texts] == [1, 0.8, 0]
