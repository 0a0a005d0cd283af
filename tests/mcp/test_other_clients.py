"""The TypeScript clients, the conformance suite and Claude Code."""

import json
import subprocess

import pytest


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("sdk", "transport", "ending", "by_key"),
    [
        ("1", "http", "mcp", False),
        ("1", "http", "sse", False),
        ("1", "sse", "sse", False),
        ("1", "sse", "sse", True),
        ("2", "http", "mcp", True),
        ("2", "sse", "sse", False),
        ("2-modern", "http", "mcp", False),
    ],
)
def test_typescript_clients(node_folder, server, user, sdk, transport, ending, by_key):
    address = [f"{server.url}/{ending}", user.api_key] if by_key else [user.url(ending)]
    seen = json.loads(run("node", "client.js", sdk, transport, *address, cwd=node_folder))
    assert seen == ["I am allergic to penicillin", "updated", 1, "deleted"]


# The other scenarios need the suite's own example tools, or prompts and resources.
@pytest.mark.parametrize(
    ("revision", "scenario"),
    [
        ("2025-11-25", "server-initialize"),
        ("2025-11-25", "ping"),
        ("2025-11-25", "tools-list"),
        ("2025-11-25", "dns-rebinding-protection"),
        ("2025-11-25", "server-session-lifecycle"),
        ("2025-11-25", "server-sse-multiple-streams"),
        ("2026-07-28", "tools-list"),
        ("2026-07-28", "http-header-validation"),
        ("2026-07-28", "dns-rebinding-protection"),
    ],
)
def test_conformance(node_folder, user, tmp_path, revision, scenario):
    suite = node_folder / "node_modules/.bin/conformance"
    chosen = ["--spec-version", revision, "--scenario", scenario]
    assert " 0 failed" in run(suite, "server", "--url", user.url(), *chosen, cwd=tmp_path)


@pytest.mark.parametrize(
    ("transport", "ending"), [("http", "mcp"), ("http", "sse"), ("sse", "sse")]
)
def test_claude_code_connects(node_folder, user, tmp_path, transport, ending):
    claude = next(node_folder.glob("node_modules/@anthropic-ai/claude-code-*/claude"))
    switches = ["TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING"]
    env = {f"DISABLE_{switch}": "1" for switch in switches}
    env |= {"HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    add = ["mcp", "add", "--transport", transport, "--scope", "user", "keepwell", user.url(ending)]
    run(claude, *add, env=env, cwd=tmp_path)
    assert "✔ Connected" in run(claude, "mcp", "list", env=env, cwd=tmp_path)
