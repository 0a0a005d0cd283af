import sqlite3
from contextlib import closing

from tests.harness import ADMIN_KEY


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
        assert not [line for line in database.iterdump() if user.id in line]
    assert other.found("Porto") == ["I live in Porto"]


def test_a_tenant_needs_a_name(server):
    assert server.admin("POST", "/tenants", json={"name": " "}).json()["detail"].startswith("name:")


def test_secrets_are_stored_only_as_hashes(server, user):
    stored = b"".join(path.read_bytes() for path in server.data_dir.glob("keepwell.db*"))
    assert user.id.encode() in stored
    for secret in (user.user_id, user.api_key, user.owner_key, ADMIN_KEY):
        assert secret.encode() not in stored
