"""`keepwell admin`. All but `reset-key` only translate to the admin API."""

import json
import os
from contextlib import closing
from typing import Any
from urllib.parse import quote

import click

_ROLES = click.Choice(["owner", "writer", "reader"])
_tenant = click.argument("tenant_id")
_credential = click.argument("credential_id")
_cursor = click.option("--cursor", help="The last page's next_cursor.")


@click.group()
@click.option(
    "--url",
    envvar="KEEPWELL_URL",
    default="http://127.0.0.1:8420",
    show_default=True,
    show_envvar=True,
)
def admin(url: str) -> None:
    """Run a server: tenants, credentials, teams. Replies are JSON.

    The admin key comes from KEEPWELL_ADMIN_KEY, or is asked for.
    """


def _call(method: str, *segments: str, body: Any = None, **query: Any) -> None:
    import httpx2

    context = click.get_current_context()
    url = (context.parent or context).params["url"].rstrip("/")
    key = os.environ.get("KEEPWELL_ADMIN_KEY") or click.prompt(
        "Admin key", hide_input=True, err=True
    )
    try:
        reply = httpx2.request(
            method,
            f"{url}/admin/{'/'.join(quote(segment, safe='') for segment in segments)}",
            json=body,
            params=_given(**query),
            headers={"Authorization": f"Bearer {key.strip()}"},
            timeout=600,
        )
        answer = reply.json() if reply.content else None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        problem = type(error).__name__
        raise click.ClickException(
            f"No Keepwell answered at {url} ({problem}). See --url."
        ) from None
    if not reply.is_success:
        raise click.ClickException(
            answer["detail"] if answer and "detail" in answer else reply.text
        )
    if answer is not None:
        click.echo(json.dumps(answer, indent=2, ensure_ascii=False))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, ())}


@admin.command()
@click.argument("name")
@click.option("--user-id", help="A random UUID from MCP Memory, to keep its URLs.")
def create(**fields: Any) -> None:
    """Create a person, and show their URL segment and keys."""
    _call("POST", "tenants", body=_given(**fields))


@admin.command("list")
@click.argument("q", metavar="[NAME]", required=False)
@click.option("--kind", type=click.Choice(["person", "team"]))
@click.option("--limit", type=int)
@_cursor
def list_tenants(**query: Any) -> None:
    """List tenants, or find them by part of a name."""
    _call("GET", "tenants", **query)


@admin.command()
@_tenant
def show(tenant_id: str) -> None:
    """Show a tenant, with its usage and members."""
    _call("GET", "tenants", tenant_id)


@admin.command("set")
@_tenant
@click.option("--name")
@click.option("--rate-limit", help="Requests a minute, 0 for no limit, or 'default'.")
@click.option("--max-memories", help="A number, or 'default'.")
def set_tenant(tenant_id: str, name: str | None, **limits: str | None) -> None:
    """Rename a tenant, or set its limits."""
    chosen = {key: None if value == "default" else value for key, value in _given(**limits).items()}
    _call("PATCH", "tenants", tenant_id, body=_given(name=name) | chosen)


@admin.command()
@_tenant
def suspend(tenant_id: str) -> None:
    """Shut a tenant out, keeping its memories."""
    _call("PATCH", "tenants", tenant_id, body={"suspended": True})


@admin.command()
@_tenant
def resume(tenant_id: str) -> None:
    """Let a suspended tenant back in."""
    _call("PATCH", "tenants", tenant_id, body={"suspended": False})


@admin.command()
@_tenant
@click.confirmation_option(prompt="Destroy this tenant and all of its memories?")
def delete(tenant_id: str) -> None:
    """Destroy a person or a team."""
    _call("DELETE", "tenants", tenant_id)


@admin.command()
@_tenant
def credentials(tenant_id: str) -> None:
    """List a person's credentials."""
    _call("GET", "tenants", tenant_id, "credentials")


@admin.command()
@_tenant
@click.option("--kind", type=click.Choice(["url", "key"]))
@click.option("--name")
@click.option("--permission", "permissions", multiple=True, help="Default: read and write.")
@click.option("--namespace", "namespaces", multiple=True, help="Default: all.")
@click.option("--toolset")
@click.option("--expires-at", help="An ISO date or time.")
def issue(tenant_id: str, **fields: Any) -> None:
    """Make a URL or a key for a person."""
    _call("POST", "tenants", tenant_id, "credentials", body=_given(**fields))


@admin.command()
@_tenant
@_credential
def rotate(tenant_id: str, credential_id: str) -> None:
    """Give a URL or a key a new secret."""
    _call("POST", "tenants", tenant_id, "credentials", credential_id, "rotate")


@admin.command()
@_tenant
@_credential
def revoke(tenant_id: str, credential_id: str) -> None:
    """End a credential."""
    _call("DELETE", "tenants", tenant_id, "credentials", credential_id)


@admin.command()
@click.argument("name")
@click.argument("owner_id")
def create_team(**fields: str) -> None:
    """Create a team for its first owner."""
    _call("POST", "teams", body=fields)


@admin.command()
@click.argument("team_id")
@click.argument("member_id")
@click.option("--role", type=_ROLES, default="writer", show_default=True)
def add_member(team_id: str, member_id: str, role: str) -> None:
    """Add a person to a team, or change their role."""
    _call("PUT", "teams", team_id, "members", member_id, body={"role": role})


@admin.command()
@click.argument("team_id")
@click.argument("member_id")
def remove_member(team_id: str, member_id: str) -> None:
    """Remove a person from a team."""
    _call("DELETE", "teams", team_id, "members", member_id)


@admin.command()
def usage() -> None:
    """Count what the whole server holds."""
    _call("GET", "usage")


@admin.command()
@_cursor
def audit(**query: Any) -> None:
    """List what was changed with the admin key."""
    _call("GET", "audit", **query)


@admin.command()
def reset_key() -> None:
    """Replace a lost admin key. Run it on the server's machine, with its KEEPWELL_DATA_DIR."""
    from keepwell.operator.admin import reset_admin_key
    from keepwell.services import DATABASE_FILE
    from keepwell.settings import StartupError, load_settings
    from keepwell_infra.errors import PartError
    from keepwell_infra.sql import Database
    from keepwell_tenants.errors import RefusalError

    try:
        settings = load_settings()
        if not (path := settings.data_dir / DATABASE_FILE).exists():
            raise StartupError(f"There is no database at {path}. See KEEPWELL_DATA_DIR.")
        with closing(Database(path, 1)) as database:
            click.echo(reset_admin_key(settings, database).model_dump_json(indent=2))
    except (StartupError, PartError, RefusalError, OSError) as error:
        raise click.ClickException(str(error)) from None
