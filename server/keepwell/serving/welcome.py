"""What a start says. Secrets go only to a terminal, or else to a private file."""

import os
import sys
from pathlib import Path

import click

from keepwell.operator.first_start import NewSecrets


def announce_secrets(secrets: NewSecrets, base_url: str, data_dir: Path) -> None:
    if not (text := _describe(secrets, base_url)):
        return
    if sys.stdout.isatty():
        click.echo(f"\n{text}\nThese are shown only once. Keep them as you would a password.\n")
        return
    path = data_dir / "first-start.txt"
    with open(path, "a", encoding="utf-8", opener=_private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    click.echo(f"Your URL and keys are in {path}\nKeep them safe, then delete that file.")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _describe(secrets: NewSecrets, base_url: str) -> str:
    text = ""
    if user := secrets.user:
        url = f"{base_url}/{user.user_id}/mcp"
        text += (
            f"Your memory URL:\n  {url}\n\n"
            f"Add it to Claude Code:\n"
            f"  claude mcp add --transport http --scope user keepwell {url}\n"
            f"In any other MCP client, add it as a remote server.\n\n"
            f"API key (REST, and /mcp):  {user.api_key}\n"
            f"Owner key (to sign in; not for assistants):  {user.owner_key}\n"
        )
    if secrets.admin_key:
        text += f"Admin key (adds users):  {secrets.admin_key}\n"
    return text
