"""Starting and stopping the server."""

import gc
import logging
import os
import socket
from contextlib import closing
from typing import override

import click
import uvicorn

from keepwell import __version__
from keepwell.http.gate import Gate
from keepwell.http.workers import Workers
from keepwell.mcp.streams import Streams
from keepwell.operator.first_start import first_start
from keepwell.services import open_services
from keepwell.serving import logs
from keepwell.serving.app import make_app, make_runtime
from keepwell.serving.welcome import announce_secrets
from keepwell.settings import PREFIX, Settings, StartupError

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20
_KEEP_ALIVE_SECONDS = 75  # Longer than proxies keep an idle connection, so they close it first.


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, streams: Streams, ready_message: str) -> None:
        super().__init__(config)
        self._streams = streams
        self._ready_message = ready_message

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # Full collections would walk every imported module, mid-request.
        click.echo(self._ready_message)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.close_all()  # They never end by themselves.
        await super().shutdown(sockets)

    @override
    def handle_exit(self, sig: int, frame: object) -> None:
        """Uvicorn's own raises the signal again, which would end us before the index is flushed."""
        self.force_exit = self.should_exit
        self.should_exit = True


def serve(settings: Settings, host: str, port: int) -> None:
    logs.configure(settings.log_level)
    _warn_of_unknown_settings()
    with (
        open_services(settings) as services,
        _listen(host, port) as listener,
        closing(Workers()) as workers,
    ):
        base_url = settings.base_url or _local_url(listener)
        with first_start(services) as secrets:
            announce_secrets(secrets, base_url, settings.data_dir)
        streams = Streams(settings.max_streams)
        app = make_app(make_runtime(services, workers, host), streams)
        config = uvicorn.Config(
            Gate(app, settings, host),
            interface="asgi3",
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=[*map(str, settings.trusted_proxies)],
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        ready = f"Keepwell {__version__} is running at {base_url} (data in {settings.data_dir})"
        _Server(config, streams, ready).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise StartupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def _local_url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)  # noqa: S104
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _warn_of_unknown_settings() -> None:
    for name in os.environ:
        if (
            name.startswith(PREFIX)
            and name.removeprefix(PREFIX).lower() not in Settings.model_fields
        ):
            log.warning("%s is not a setting of the server, and is ignored", name)
