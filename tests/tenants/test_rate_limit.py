import time

import pytest
import throttled.utils

from keepwell_tenants.allowance import Allowance
from keepwell_tenants.errors import RateLimitedError
from keepwell_tenants.scope import OWNER, Scope
from tests.harness import Server, text_of
from tests.mcp.streams import open_stream


@pytest.fixture(scope="module")
def strict_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("strict"), rate_limit=4) as server:
        yield server


def test_one_allowance_is_shared_by_every_credential_and_edge(strict_server):
    user = strict_server.new_user()

    def round_of_requests():
        return [
            user.request("GET", "/v1/memories"),
            user.request("GET", "/v1/memories", key=user.owner_key),
            user.rpc("ping"),
            strict_server.http.get(user.url("memories")),
        ]

    assert [reply.status_code for reply in round_of_requests()] == [200] * 4
    for reply in round_of_requests():
        assert reply.status_code == 429
        assert 1 <= int(reply.headers["retry-after"]) <= 15
        assert "KEEPWELL_RATE_LIMIT" in reply.text
    assert strict_server.new_user().listed() == []


def test_over_legacy_sse_the_refusal_arrives_on_the_stream(strict_server):
    with open_stream(strict_server.new_user()) as stream:
        assert [stream.ask("ping")["result"] for _ in range(3)] == [{}] * 3
        assert "Try again in" in stream.ask("ping")["error"]["message"]
        result = stream.ask("tools/call", name="list_memories")["result"]
        assert result["isError"]
        assert "Try again in" in text_of(result)


def served(allowance, tenant_id):
    try:
        allowance.spend(Scope(tenant_id, "any", OWNER))
    except RateLimitedError:
        return False
    return True


@pytest.mark.parametrize(
    ("seconds_apart", "expected"), [(0.1, 500), (0.45, 500), (0.6, 500), (1, 300)]
)
def test_a_steady_caller_gets_the_full_rate(monkeypatch, seconds_apart, expected):
    now = time.monotonic()
    monkeypatch.setattr(throttled.utils, "now_mono_f", lambda: now)
    allowance = Allowance(100)
    count = 0
    for _ in range(150):
        now += 1e-6
        count += served(allowance, "a")
    assert count == 100
    count = 0
    for _ in range(round(300 / seconds_apart)):
        now += seconds_apart
        count += served(allowance, "a")
    assert count == pytest.approx(expected, abs=1)


def test_many_other_users_do_not_refill_a_bucket():
    allowance = Allowance(1)
    assert all(served(allowance, str(n)) for n in range(5000))
    assert not served(allowance, "0")
