from contextlib import ExitStack

from tests.harness import Server, wait_for
from tests.mcp.streams import open_stream

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def test_a_tool_works_without_a_handshake_and_proxies_are_told_not_to_buffer(user):
    with open_stream(user, headers={"Accept-Encoding": "gzip"}) as stream:
        assert stream.headers["x-accel-buffering"] == "no"
        assert "content-encoding" not in stream.headers
        stream.ask(
            "tools/call", name="addToMCPMemory", arguments={"thingToRemember": "a\nb\u2028c"}
        )
    assert user.listed() == ["a\nb\u2028c"]


def test_every_request_is_answered_on_the_stream(user):
    with open_stream(user) as stream:
        assert stream.ask("no/such/method")["error"]["code"] == -32601
        assert stream.ask("tools/call")["error"]["code"] == -32602
        assert user.server.http.post(stream.endpoint, content=b"{").status_code == 400


def test_an_idle_stream_gets_keep_alives(user):
    with open_stream(user, timeout=30) as stream:
        assert ": keep-alive" in stream.lines
        assert stream.ask("ping")["result"] == {}


def test_a_closed_stream_is_not_found(server, user):
    with open_stream(user) as stream:
        pass
    assert wait_for(lambda: server.http.post(stream.endpoint, json=PING).status_code == 404)


def test_a_streamable_client_gets_no_idle_stream_but_a_legacy_one_may_reconnect(server, user):
    headers = {"MCP-Protocol-Version": "2025-11-25"}
    assert server.http.get(user.url("sse"), headers=headers).status_code == 405
    with open_stream(user, headers=headers | {"Last-Event-ID": "0"}) as stream:
        assert stream.ask("ping")["result"] == {}


def test_streams_per_user_are_limited(server, user):
    with ExitStack() as stack:
        streams = [stack.enter_context(open_stream(user)) for _ in range(20)]
        refusal = server.http.get(user.url("sse"))
        assert (refusal.status_code, "KEEPWELL_MAX_STREAMS" in refusal.text) == (429, True)
        assert streams[0].ask("ping")["result"] == {}
        stack.enter_context(open_stream(server.new_user()))


def test_an_open_stream_does_not_hold_up_a_stop(tmp_path):
    with Server(tmp_path) as server, open_stream(server.new_user()) as stream:
        assert server.stop() == 0
        assert not any(line.startswith("data") for line in stream.lines)
    assert "ERROR" not in server.log
