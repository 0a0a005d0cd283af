"""It runs outside the checkout."""

import shutil
import subprocess

import pytest

from tests.conftest import needs
from tests.harness import ROOT, Server


def wheel(uv, folder):
    subprocess.run([uv, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return str(next(folder.glob("*.whl")))


def git_url(_uv, _folder):
    needs(shutil.which("git") and (ROOT / ".git").exists(), "git")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_server_remembers(tmp_path, source):
    uv = needs(shutil.which("uv"), "uv")
    subprocess.run([uv, "venv", "--quiet", "--python", "3.14", "env"], cwd=tmp_path, check=True)
    install = [uv, "pip", "install", "--quiet", "--python", "env", source(uv, tmp_path)]
    subprocess.run(install, cwd=tmp_path, check=True)
    with Server(tmp_path, command=[tmp_path / "env/bin/keepwell"]) as server:
        user = server.new_user()
        user.call("store_memory", content="I am allergic to penicillin")
        assert user.found("medicines") == ["I am allergic to penicillin"]
        assert "<h1>Keepwell</h1>" in server.http.get("/").text
