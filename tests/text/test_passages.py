from hypothesis import given
from hypothesis import strategies as st

from keepwell.text.passages import MAX_CHARACTERS, split

PIECES = [
    "word ",
    "end. ",
    "\n",
    "\n\n",
    "x" * 300,
    " " * 700,
    "東京",
    "。",
    "A longer run of words " * 9,
]


@given(st.lists(st.sampled_from(PIECES), max_size=80).map("".join))
def test_passages_are_bounded_in_order_and_cover_the_text(text):
    spans = split(text)
    covered = {at for start, stop in spans for at in range(start, stop)}
    assert all(at in covered for at, character in enumerate(text) if not character.isspace())
    assert all(0 < stop - start <= MAX_CHARACTERS for start, stop in spans)
    assert spans == sorted(set(spans))
    assert len(spans) <= 1 + len(text) / 150


def test_sentences_stay_whole():
    text = "This sentence has exactly seven words here. " * 100
    assert all(text[a:b].startswith("This") and text[a:b].endswith(".") for a, b in split(text))


def test_a_cut_inside_a_sentence_repeats_the_last_words():
    (_, first_stop), (second_start, _), *_ = split("word " * 300)
    assert second_start < first_stop
