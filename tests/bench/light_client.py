"""An MCP client light enough that a benchmark measures the server."""

import http.client
import json
from urllib.parse import urlsplit

_VERSION = "2025-06-18"


class LightClient:
    def __init__(self, url):
        address = urlsplit(url)
        self._path = address.path
        self._connection = http.client.HTTPConnection(address.netloc, timeout=60)
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        self._count = 0
        about = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion=_VERSION, capabilities={}, clientInfo=about)
        self._headers["MCP-Protocol-Version"] = _VERSION
        self._post({"method": "notifications/initialized"})

    def call(self, tool, arguments):
        result = self._ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        return result

    def close(self):
        self._connection.close()

    def _ask(self, method, **params):
        self._count += 1
        body = self._post({"id": self._count, "method": method, "params": params})
        events = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
        return json.loads(events[-1] if events else body)["result"]

    def _post(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self._connection.request("POST", self._path, body, self._headers)
        response = self._connection.getresponse()
        reply = response.read()
        assert response.status < 300, reply
        if session := response.getheader("mcp-session-id"):
            self._headers["Mcp-Session-Id"] = session
        return reply
