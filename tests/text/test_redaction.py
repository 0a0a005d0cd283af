import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepwell.memories.intake import Redactor
from keepwell.settings import Settings
from keepwell.text.redaction import find_secrets
from tests.bench import datasets
from tests.secrets_and_prose import PROSE, SECRETS

SETTINGS = Settings(admin_key=None, redact=True)


def redact(text):
    return Redactor(SETTINGS).prose(text)


@pytest.mark.parametrize(("kind", "around", "secret"), SECRETS, ids=[each[1] for each in SECRETS])
def test_a_secret_goes_whole_and_the_text_around_it_stays(kind, around, secret):
    assert redact(around.format(secret)) == around.format(f"[REDACTED:{kind}]")


@pytest.mark.parametrize("text", PROSE)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", datasets.FILES)
def test_no_memory_of_the_data_sets_is_touched(data_folder, name):
    memories = (memory for tenant in datasets.load(data_folder, name) for memory in tenant.memories)
    assert [memory for memory in memories if find_secrets(memory["content"])] == []


@given(
    st.lists(st.sampled_from(SECRETS) | st.sampled_from(PROSE)), st.sampled_from(["\n\n", "\r\n"])
)
def test_in_any_mix_every_secret_goes_and_a_second_pass_changes_nothing(parts, line_end):
    lines = [part if isinstance(part, str) else part[1].format(part[2]) for part in parts]
    redacted = redact(line_end.join(lines))
    assert all(part in redacted for part in parts if isinstance(part, str))
    assert not any(
        part[2] in redacted for part in parts if not isinstance(part, str) and len(part[2]) > 8
    )
    assert redact(redacted) == redacted


def test_secrets_in_json_that_is_itself_in_a_string():
    assert "hunter2x" not in redact(json.dumps(json.dumps({"password": "hunter2x"})))


# At a million characters, a pattern that is not linear runs into the test's time limit.
@pytest.mark.parametrize(
    "unit",
    [
        "a",
        " ",
        "eyJ",
        "eyJaaaaaa-",
        "://a:",
        "password=",
        'token="',
        "token=a(",
        "token is ",
        "token for a ",
        "Cookie: a",
        "bearer ",
        "-----BEGIN A-----",
        "-----BEGIN A-----\n-",
        "sk-",
        "key:0",
        " -u a",
        "\\neyJaaaaaa",
    ],
)
def test_text_made_to_be_slow_is_got_through(unit):
    text = unit * (1_000_000 // len(unit))
    assert all(0 <= found.start < found.stop <= len(text) for found in find_secrets(text))
