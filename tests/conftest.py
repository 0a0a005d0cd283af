import os
import shutil
import subprocess

import hypothesis
import pytest

from keepwell.services import open_services
from keepwell.settings import Settings
from keepwell_tenants.accounts import create_tenant
from keepwell_tenants.scope import OWNER, Scope
from tests.harness import ROOT, Server, free_port, is_listening, wait_for
from tests.oauth.by_hand import Browser

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def needs(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by the tests that change no setting. Each brings its own users."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "ERROR" not in running.log


@pytest.fixture
def user(server):
    return server.new_user()


@pytest.fixture
def services(tmp_path):
    """The parts without a server, for what cannot be seen or done through an edge."""
    with open_services(Settings(data_dir=tmp_path / "data", open_shards=2)) as opened:
        yield opened


@pytest.fixture
def new_scope(services):
    def make():
        with services.database.write() as connection:
            return Scope(create_tenant(connection, "someone").id, "test", OWNER)

    return make


@pytest.fixture(scope="session")
def node_folder():
    folder = ROOT / "tests" / "node"
    npm = needs(shutil.which("node") and shutil.which("npm"), "Node.js")
    installed = folder / "node_modules" / ".package-lock.json"
    wanted = folder / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        subprocess.run([npm, "ci", "--ignore-scripts"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def data_folder():
    folder = ROOT.parent / "shared" / "data"
    if not folder.exists():
        pytest.skip("the labelled data sets are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def chromium():
    program = needs(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    return {"executable_path": program}


@pytest.fixture
def signed_in(server, user):
    with Browser(server) as browser:
        browser.sign_in(user.owner_key)
        yield browser


@pytest.fixture(scope="session")
def oidc_issuer(node_folder):
    """A real OpenID Connect server, whose people are made up by the tests."""
    port, quiet = free_port(), subprocess.DEVNULL
    command = ["node", node_folder / "oidc_server.js", str(port)]
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def oidc_settings(oidc_issuer):
    return {"oidc_issuer": oidc_issuer, "oidc_client_id": "keepwell", "oidc_client_secret": "shh"}


@pytest.fixture(scope="session")
def oidc_server(tmp_path_factory, oidc_settings):
    with Server(tmp_path_factory.mktemp("oidc"), signup="login", **oidc_settings) as running:
        yield running
