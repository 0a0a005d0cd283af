"""A real server in its own process, and its users. Tests and benchmarks share these."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2

ROOT = Path(__file__).parent.parent
KEEPWELL = [str(Path(sys.executable).with_name("keepwell"))]
ADMIN_KEY = "an-admin-key-that-only-tests-use-0123456789"
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}


def environment(data_dir, **settings):
    """Ours without any server setting, plus the given ones. None leaves one unset."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("KEEPWELL_") or name == "KEEPWELL_MODEL_DIR"
    }
    chosen = {
        "data_dir": data_dir,
        "admin_key": ADMIN_KEY,
        "rate_limit": 0,
        "address_rate_limit": 0,
    } | settings
    return inherited | {
        f"KEEPWELL_{name.upper()}": str(value)
        for name, value in chosen.items()
        if value is not None
    }


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def ok(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


def _data(path):
    with suppress(OSError), path.open("rb", buffering=0) as file:  # Ends past the last data.
        end = 0
        while True:
            start = file.seek(end, os.SEEK_DATA)
            end = file.seek(start, os.SEEK_HOLE)
            yield os.pread(file.fileno(), end - start, start)


class Server:
    def __init__(self, folder: Path, command=KEEPWELL, env=None, **settings):
        self.data_dir = folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = settings
        self.http = httpx2.Client(base_url=self.url, timeout=120, trust_env=False)
        self._command, self._env, self._folder = command, env or {}, folder
        self._log = folder / "server.log"
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.http.close()
        self.stop()

    def start(self):
        starts = self.log.count("is running at")
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "serve", "--port", str(self.port)],
                env=environment(self.data_dir, **self.settings) | self._env,
                cwd=self._folder,
                stdout=log,
                stderr=log,
            )

        def running():
            assert self.process.poll() is None, self.log
            return self.log.count("is running at") > starts

        wait_for(running, 150)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def files_holding(self, text):
        """Those of the data folder and the log. The holes of sparse files are skipped."""
        paths = [self._log, *self.data_dir.glob("*.*"), *self.data_dir.glob("index/*/**/*")]
        return [path.name for path in paths if any(text.encode() in run for run in _data(path))]

    def first_secrets(self, kind):
        return re.findall(rf"kw{kind}_\w+", (self.data_dir / "first-start.txt").read_text())

    def admin(self, method, path, **options):
        return self.http.request(method, f"/admin{path}", headers=bearer(ADMIN_KEY), **options)

    def new_user(self, name="someone", **fields):
        made = ok(self.admin("POST", "/tenants", json={"name": name, **fields}))
        return User(self, made["id"], made["user_id"], made["api_key"], made["owner_key"])


@dataclass
class User:
    server: Server
    id: str
    user_id: str
    api_key: str
    owner_key: str

    def url(self, ending="mcp"):
        return f"{self.server.url}/{self.user_id}/{ending}"

    def request(self, method, path, key=None, **options):
        return self.server.http.request(
            method, path, headers=bearer(key or self.api_key), **options
        )

    def manage(self, method, path, **body):
        """A call with the owner key that must succeed."""
        return ok(self.request(method, f"/v1{path}", self.owner_key, json=body or None))

    def limited(self, **terms):
        """The same person, with a URL and a key on these terms."""
        url, key = (self.manage("POST", "/credentials", kind=k, **terms) for k in ("url", "key"))
        narrowed = replace(self, user_id=url["secret"], api_key=key["secret"])
        narrowed.credential_ids = [url["id"], key["id"]]
        return narrowed

    def new_team(self, name="Platform", **members):
        """With a member for each role given. Returns the id."""
        team = self.manage("POST", "/teams", name=name)["id"]
        for role, member in members.items():
            code = self.manage("POST", f"/teams/{team}/invitations", role=role)["code"]
            member.manage("POST", "/invitations/accept", code=code)
        return team

    def store(self, content, **fields):
        """Returns the id."""
        return self.save(content, **fields)["id"]

    def save(self, content, **fields):
        return ok(self.request("POST", "/v1/memories", json={"content": content, **fields}))

    def store_all(self, memories):
        drafts = [{"content": each} if isinstance(each, str) else each for each in memories]
        return [
            saved["id"]
            for at in range(0, len(drafts), 1000)
            for saved in ok(
                self.request(
                    "POST", "/v1/memories/batch", json={"memories": drafts[at : at + 1000]}
                )
            )["results"]
        ]

    def get(self, memory_id):
        return ok(self.request("GET", f"/v1/memories/{memory_id}"))

    def edit(self, memory_id, **fields):
        return ok(self.request("PATCH", f"/v1/memories/{memory_id}", json=fields))

    def delete(self, memory_id):
        ok(self.request("DELETE", f"/v1/memories/{memory_id}"))

    def page(self, **parameters):
        return ok(self.request("GET", "/v1/memories", params=parameters))

    def listed(self, **parameters):
        return [item["content"] for item in self.page(**{"limit": 1000} | parameters)["items"]]

    def answer(self, query, **fields):
        return ok(self.request("POST", "/v1/search", json={"query": query, **fields}))

    def search(self, query, **fields):
        return self.answer(query, **fields)["results"]

    def found(self, query, **fields):
        return [hit["content"] for hit in self.search(query, **fields)]

    def rpc(self, method, params=None, ending="mcp"):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.server.http.post(self.url(ending), json=message, headers=MCP_HEADERS)

    def tool(self, name, /, ending="mcp", **arguments):
        """The whole result of a call, which may be an error."""
        return ok(self.rpc("tools/call", {"name": name, "arguments": arguments}, ending))["result"]

    def call(self, name, /, **arguments):
        """The structured content of a call that must succeed."""
        result = self.tool(name, **arguments)
        assert not result.get("isError"), result
        return result["structuredContent"]

    def refusal(self, name, /, **arguments):
        result = self.tool(name, **arguments)
        assert result.get("isError"), result
        return text_of(result)


def text_of(result):
    return result["content"][0]["text"]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
