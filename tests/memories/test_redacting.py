"""Secrets reach no file and no reply, whichever way they come in."""

import json

from tests.harness import ADMIN_KEY, Server, ok, text_of
from tests.secrets_and_prose import SECRETS

TOKEN = next(secret for kind, _, secret in SECRETS if kind == "github_token")
AWS_KEY = SECRETS[0][2]


def assert_nowhere(server, *secrets):
    for secret in secrets:
        assert server.files_holding(secret) == server.files_holding(secret.lower()) == []


def test_every_text_field(server, user):
    fields = dict.fromkeys(["key", "author", "session", "namespace"], TOKEN)
    metadata = {"a": [{"b": f"use {TOKEN}", "db_password": "swordfish"}], TOKEN: 1}
    saved = user.save(f"Push with {TOKEN}", tags=[AWS_KEY], metadata=metadata, **fields)
    assert saved["redacted"] == ["aws_key", "github_token", "secret"]
    memory = user.get(saved["id"])
    assert memory["content"] == "Push with [REDACTED:github_token]"
    assert TOKEN not in json.dumps([saved, memory])
    assert user.found(f"Push with {TOKEN}", namespace=TOKEN, tags=[AWS_KEY]) == [memory["content"]]
    assert_nowhere(server, TOKEN, AWS_KEY, "swordfish")
    user.call("delete_memory", key=TOKEN, namespace=TOKEN)


def test_every_way_in(server, user):
    text, memory_id = f"Push with {TOKEN}", user.store("A note")
    replies = [
        user.store_all([text]),
        user.edit(memory_id, content=f"{text} now"),
        ok(server.http.put(f"{user.url('memories')}/{memory_id}", json={"content": text})),
        user.tool("update_memory", id=memory_id, content=f"{text}!"),
        user.tool("store_memory", f"mcp?namespace={TOKEN}", content=text),
        user.tool("addToMCPMemory", thingToRemember=f"{text}?"),
        ok(
            server.http.post(
                user.url("mcp"),
                headers={"User-Agent": TOKEN},
                json={
                    "jsonrpc": "2.0",
                    "id": 1,
                    "method": "tools/call",
                    "params": {"name": "store_memory", "arguments": {"content": "Hello"}},
                },
            )
        ),
        ok(server.admin("POST", "/tenants", json={"name": TOKEN})),
    ]
    assert TOKEN not in json.dumps(replies)
    assert "Secrets were removed: github_token" in text_of(replies[5])
    assert_nowhere(server, TOKEN)


def test_a_secret_that_would_be_cut_between_passages(server, user):
    pem = next(secret for kind, _, secret in SECRETS if kind == "pem_block")
    user.store("word " * 92 + pem)
    assert_nowhere(server, pem.splitlines()[2])


def test_our_own_credentials(server, user):
    secrets = [user.user_id, user.api_key, user.owner_key, ADMIN_KEY]
    assert user.save(" and ".join(secrets))["redacted"] == ["keepwell_credential"]
    assert_nowhere(server, *secrets)


def test_keys_that_differ_only_in_their_secret_stay_apart(user):
    assert user.store("One", key=TOKEN) != user.store("Two", key=TOKEN + "a")


def test_an_operator_can_turn_it_off(tmp_path):
    with Server(tmp_path, redact="false") as server:
        user = server.new_user()
        assert user.get(user.store(TOKEN))["content"] == TOKEN
