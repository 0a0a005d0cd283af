"""A legacy SSE stream, read by hand."""

import json
from contextlib import contextmanager


class RawStream:
    def __init__(self, server, response):
        self.headers = response.headers
        self._server = server
        self.lines = response.iter_lines()
        self.endpoint = self.next_data()

    def next_data(self):
        return next(line for line in self.lines if line.startswith("data: "))[6:]

    def ask(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        assert self._server.http.post(self.endpoint, json=message).status_code == 202
        reply = json.loads(self.next_data())
        assert reply["id"] == 7
        return reply


@contextmanager
def open_stream(user, **options):
    with user.server.http.stream("GET", user.url("sse"), **options) as response:
        assert response.status_code == 200
        yield RawStream(user.server, response)
