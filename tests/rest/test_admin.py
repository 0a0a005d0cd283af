import json
import random
import sqlite3
import subprocess
import uuid
from contextlib import closing

import pytest

from keepwell_tenants.imported_id import is_random_uuid
from tests.harness import ADMIN_KEY, KEEPWELL, Server, bearer, environment, ok


def test_a_deleted_tenant_leaves_nothing_and_others_keep_everything(server, user):
    other = server.new_user()
    for each in (user, other):
        each.delete(each.store("Temporary"))
        each.store("I live in Porto")
        assert each.found("Porto")
    assert server.admin("DELETE", f"/tenants/{user.id}").status_code == 204
    assert server.admin("DELETE", f"/tenants/{user.id}").status_code == 404
    assert user.request("GET", "/v1/memories").status_code == 401
    assert user.rpc("ping").status_code == 404
    assert not (server.data_dir / "index" / user.id).exists()
    with closing(sqlite3.connect(server.data_dir / "keepwell.db")) as database:
        assert all("admin_audit" in line for line in database.iterdump() if user.id in line)
    assert other.found("Porto") == ["I live in Porto"]


def test_a_tenant_needs_a_name(server):
    assert server.admin("POST", "/tenants", json={"name": " "}).json()["detail"].startswith("name:")


def test_secrets_are_stored_only_as_hashes(server, user):
    stored = b"".join(path.read_bytes() for path in server.data_dir.glob("keepwell.db*"))
    assert user.id.encode() in stored
    for secret in (user.user_id, user.api_key, user.owner_key, ADMIN_KEY):
        assert secret.encode() not in stored


def admin_cli(server, *arguments, key=ADMIN_KEY, status=0):
    env = environment(server.data_dir, admin_key=key, url=server.url)
    done = subprocess.run(
        [*KEEPWELL, "admin", *arguments], env=env, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else json.loads(done.stdout or "null")


def test_tenants_are_paged_and_found(server):
    made = {server.new_user(f"Paged 100% {n}").id for n in range(5)}
    first = ok(server.admin("GET", "/tenants", params={"q": "paged 100%", "limit": 3}))
    rest = ok(
        server.admin("GET", "/tenants", params={"q": "paged 100%", "cursor": first["next_cursor"]})
    )
    assert {each["id"] for each in first["items"] + rest["items"]} == made
    assert (first["total"], rest["next_cursor"]) == (5, None)


def test_an_operator_s_day_on_the_command_line(server, user):
    ana = admin_cli(server, "create", "Ana of the command line")
    assert admin_cli(server, "list", "of the command")["total"] == 1
    team = admin_cli(server, "create-team", "Platform", ana["id"])["id"]
    admin_cli(server, "add-member", team, user.id)
    user.store("Whispered words", team=team)
    shown = admin_cli(server, "show", team)
    assert (shown["usage"]["memories"], len(shown["members"])) == (1, 2)
    admin_cli(server, "suspend", team)
    assert user.found("whispered") == []
    admin_cli(server, "resume", team)
    assert user.found("whispered") == ["Whispered words"]
    admin_cli(server, "remove-member", team, user.id)
    assert user.found("whispered") == []

    key = admin_cli(server, "issue", user.id, "--permission", "read")
    rotated = admin_cli(server, "rotate", user.id, key["id"])
    assert [user.request("GET", "/v1/stats", k["secret"]).status_code for k in (key, rotated)] == [
        401,
        200,
    ]
    admin_cli(server, "revoke", user.id, key["id"])
    assert len(admin_cli(server, "credentials", user.id)["items"]) == 3

    admin_cli(server, "set", user.id, "--max-memories", "0", "--rate-limit", "1")
    assert [
        user.request("POST", "/v1/memories", json={"content": "a"}).status_code for _ in range(2)
    ] == [403, 429]
    admin_cli(server, "set", user.id, "--max-memories", "default", "--rate-limit", "default")
    user.store("a")
    assert admin_cli(server, "usage")["teams"] >= 1
    admin_cli(server, "delete", ana["id"], "--yes")
    assert "no tenant" in admin_cli(server, "show", team, status=1)
    trail = admin_cli(server, "audit")["items"]
    assert [row["action"] for row in trail[:6]] == [
        *("delete_tenant", "change_tenant", "change_tenant"),
        *("revoke_credential", "rotate_credential", "create_credential"),
    ]
    assert "kw" not in str(trail)


def test_the_admin_key_is_reset_by_the_api_or_on_the_machine(tmp_path):
    with Server(tmp_path, admin_key=None) as server:
        (first,) = server.first_secrets("admin")
        second = ok(server.http.post("/admin/key/reset", headers=bearer(first)))["admin_key"]
        third = admin_cli(server, "reset-key", key=None)["admin_key"]
        statuses = [
            server.http.get("/admin/usage", headers=bearer(key)).status_code
            for key in (first, second, third)
        ]
        assert statuses == [401, 401, 200]


def test_a_random_uuid_from_mcp_memory_keeps_its_urls(server):
    user_id = str(uuid.uuid4())
    moved = server.new_user(user_id=user_id)
    assert moved.user_id == user_id
    assert moved.save(f"My URL is {moved.url('sse')}")["redacted"] == ["keepwell_credential"]
    assert ok(server.http.get(moved.url("memories")))["success"]
    assert (
        server.admin("POST", "/tenants", json={"name": "a", "user_id": user_id}).status_code == 409
    )


@pytest.mark.parametrize(
    "user_id",
    [
        "ana",
        "admin",
        "c3d4e5f6-a7b8-49ca-9bec-fd0e1f203142",
        "00000000-0000-4000-8000-000000000001",
        "12345678-1234-4234-8234-123456789abc",
        "550e8400-e29b-41d4-a716-446655440000",
        "deadbeef-dead-4eef-8ead-beefdeadbeef",
        "0b6f2c1e-7a44-1c1d-9e0a-5d3b8f21c7aa",
    ],
)
def test_a_guessable_one_is_refused(server, user_id):
    assert (
        server.admin("POST", "/tenants", json={"name": "a", "user_id": user_id}).status_code == 400
    )


def test_really_random_ones_are_not():
    chance = random.Random(0)
    assert all(
        is_random_uuid(str(uuid.UUID(int=chance.getrandbits(128), version=4)))
        for _ in range(20_000)
    )
