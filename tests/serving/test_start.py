import os
import pty
import socket
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from tests.harness import ADMIN_KEY, KEEPWELL, Server, User, bearer, environment, free_port


def refusal(data_dir, port=0, env=None, **settings):
    done = subprocess.run(
        [*KEEPWELL, "serve", "--port", str(port)],
        env=environment(data_dir, **settings) | (env or {}),
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def add_user(server, key):
    return server.http.post("/admin/tenants", json={"name": "a"}, headers=bearer(key)).status_code


def test_without_a_terminal_the_first_start_writes_its_secrets_to_a_private_file(tmp_path):
    with Server(tmp_path, admin_key=None) as server:
        path = server.data_dir / "first-start.txt"
        assert str(path) in server.log
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert stat.S_IMODE(server.data_dir.stat().st_mode) == 0o700
        (admin_key,) = server.first_secrets("admin")
        user = User(server, "", server.first_secrets("url")[0], *server.first_secrets("key"))
        assert user.url() in path.read_text()
        user.call("store_memory", content="Plays the oboe")
        path.unlink()
        server.restart()
        assert not path.exists()
        assert user.listed() == ["Plays the oboe"]
        assert add_user(server, admin_key) == 201
        server.settings["admin_key"] = ADMIN_KEY
        server.restart()
        assert (add_user(server, admin_key), add_user(server, ADMIN_KEY)) == (401, 201)
        assert not any(secret in server.log for secret in (admin_key, user.user_id, user.api_key))


def test_in_a_terminal_it_shows_them_and_writes_no_file(tmp_path):
    ours, theirs = pty.openpty()
    (tmp_path / "lost+found").mkdir()  # A first start is an empty database, not an empty folder.
    command = [*KEEPWELL, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment(tmp_path), stdout=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"is running at" not in shown:
                shown += os.read(ours, 4096)
        finally:
            process.terminate()
    os.close(ours)
    assert b"claude mcp add --transport http --scope user keepwell http://127.0.0.1:" in shown
    assert not (tmp_path / "first-start.txt").exists()


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("rate_limit", "-1"),
        ("rate_limit", "lots"),
        ("admin_key", "too-short-to-be-safe"),
        ("public_url", "mem.example.test"),
        ("trusted_proxies", "the-proxy"),
        ("log_level", "loud"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(tmp_path, setting, value):
    message = refusal(tmp_path, **{setting: value})
    assert f"KEEPWELL_{setting.upper()}" in message
    assert value not in message


def test_a_second_server_on_the_same_folder_is_refused(server):
    assert "already using the data folder" in refusal(server.data_dir)


def test_a_port_in_use_is_named(server, tmp_path):
    assert f"Cannot listen on 127.0.0.1:{server.port}" in refusal(tmp_path, server.port)


def test_an_unusable_data_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "KEEPWELL_DATA_DIR" in refusal(tmp_path / "file" / "data")


def test_a_database_from_a_newer_release_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "keepwell.db")) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    assert "newer Keepwell" in refusal(tmp_path)


def test_a_failed_download_says_what_to_do(tmp_path):
    dead_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    message = refusal(tmp_path / "data", env=dead_hub, model_dir=tmp_path / "models")
    assert "Check that huggingface.co can be reached" in message


@pytest.mark.usefixtures("server")  # Which has downloaded the model.
def test_a_later_start_asks_nothing_of_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        with Server(tmp_path, env={"HF_ENDPOINT": address, "HTTPS_PROXY": address}) as server:
            assert server.http.get("/ready").json()["status"] == "ok"
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
