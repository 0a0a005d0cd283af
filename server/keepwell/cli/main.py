"""`keepwell`. A command imports what it needs when it runs, so that the others start quickly."""

import click

from keepwell import __version__
from keepwell.cli.admin import admin


@click.group()
@click.version_option(__version__, prog_name="Keepwell")
def main() -> None:
    """A self-hosted memory server for AI assistants."""


main.add_command(admin)


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8420, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Run the server. Its settings are KEEPWELL_* environment variables."""
    from keepwell.settings import StartupError, load_settings
    from keepwell_infra.errors import PartError

    try:
        settings = load_settings()
        from keepwell.serving import run

        run.serve(settings, host, port)
    except (StartupError, PartError) as error:
        raise click.ClickException(str(error)) from None
