"""Keepwell beside mcp-server-qdrant, over MCP, in alternating rounds.

uv run python -m tests.bench.speed DATA_FOLDER PEER_COMMAND

`PEER_COMMAND PORT` must serve an empty mcp-server-qdrant at http://127.0.0.1:PORT/mcp/.
"""

import argparse
import http.client
import random
import shlex
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

import psutil

from tests.bench import datasets
from tests.bench.light_client import LightClient
from tests.harness import KEEPWELL, Server, environment, free_port, wait_for

ROUNDS, SEARCHES, SAVES, CLIENTS, STARTS = 7, 100, 30, 8, 5
SETTLE_SECONDS = 16  # Long enough for our index to be flushed.
NEVER_REACHED = 10**7  # So that the rate limiter runs, and refuses nothing.


@dataclass
class Contender:
    url: str
    pid: int
    save: tuple[str, str]
    """A tool, and the name of its text argument."""
    search: tuple[str, str]
    figures: dict = field(default_factory=lambda: defaultdict(list))

    def processes(self):
        root = psutil.Process(self.pid)
        return [root, *root.children(recursive=True)]

    def cpu_ms(self):
        return 1000 * sum(sum(process.cpu_times()[:4]) for process in self.processes())

    def run(self, operation, texts):
        """Returns each call's latency in ms."""
        tool, argument = operation
        latencies = []
        with closing(LightClient(self.url)) as client:
            for text in texts:
                start = time.perf_counter()
                client.call(tool, {argument: text})
                latencies.append(1000 * (time.perf_counter() - start))
        return latencies

    def record(self, name, latencies, cpu_ms):
        self.figures[f"CPU per {name}, ms"].append(cpu_ms / len(latencies))
        self.figures[f"{name.capitalize()} p50, ms"].append(median(latencies))
        self.figures[f"{name.capitalize()} p95, ms"].append(quantiles(latencies, n=20)[-1])

    def play_round(self, queries, more_queries, texts):
        before = self.cpu_ms()
        self.record("search", self.run(self.search, queries), self.cpu_ms() - before)
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            shares = [more_queries[client::CLIENTS] for client in range(CLIENTS)]
            list(pool.map(self.run, [self.search] * CLIENTS, shares))
        rate = len(more_queries) / (time.perf_counter() - start)
        self.figures[f"Searches a second, {CLIENTS} clients"].append(rate)
        # A save also pays for the work that it puts off: indexing, which a search sets off,
        # and the flush that follows in idle time.
        before = self.cpu_ms()
        latencies = self.run(self.save, texts)
        self.run(self.search, queries[:1])
        return latencies, before


@contextmanager
def launched(command, url, **options):
    """Yields the process once it answers a handshake, and how many seconds that took."""

    def answers():
        assert process.poll() is None, f"{command} ended"
        try:
            LightClient(url).close()
        except OSError, http.client.HTTPException:
            return False
        return True

    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as process:
        try:
            wait_for(answers, 600)
            yield process, time.perf_counter() - start
        finally:
            process.terminate()


def compare(ours, peer, folder, size):
    tenants = datasets.load(folder, "turns")
    texts = [*dict.fromkeys(memory["content"] for t in tenants for memory in t.memories)]
    queries = [*dict.fromkeys(question["query"] for t in tenants for question in t.questions)]
    random.Random(0).shuffle(queries)
    for contender in (ours, peer):
        contender.run(contender.save, texts[:size])
        contender.run(contender.search, queries[-50:])
    time.sleep(SETTLE_SECONDS)
    for contender in (ours, peer):
        resident = sum(process.memory_info().rss for process in contender.processes())
        contender.figures["Memory, MB"].append(resident / 1e6)
    for number in range(ROUNDS):
        asked = queries[2 * number * SEARCHES :][: 2 * SEARCHES]
        saved = texts[size + number * SAVES :][:SAVES]
        order = (ours, peer) if number % 2 else (peer, ours)
        saves = [each.play_round(asked[:SEARCHES], asked[SEARCHES:], saved) for each in order]
        time.sleep(SETTLE_SECONDS)
        for contender, (latencies, before) in zip(order, saves, strict=True):
            contender.record("save", latencies, contender.cpu_ms() - before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_command", type=shlex.split)
    parser.add_argument("--memories", type=int, default=1000)
    options = parser.parse_args()
    port = free_port()
    peer_start = [*options.peer_command, str(port)], f"http://127.0.0.1:{port}/mcp/"
    with tempfile.TemporaryDirectory() as scratch:
        with (
            Server(Path(scratch), rate_limit=NEVER_REACHED) as server,
            launched(*peer_start) as (process, _),
        ):
            ours = Contender(
                server.new_user().url(),
                server.process.pid,
                ("store_memory", "content"),
                ("retrieve_memory", "query"),
            )
            peer = Contender(
                peer_start[1],
                process.pid,
                ("qdrant-store", "information"),
                ("qdrant-find", "query"),
            )
            compare(ours, peer, options.data, options.memories)
        our_start = [*KEEPWELL, "serve", "--port", str(server.port)], ours.url
        for _ in range(STARTS):
            for contender, start in ((ours, our_start), (peer, peer_start)):
                with launched(*start, env=environment(server.data_dir)) as (_, seconds):
                    contender.figures["Warm start, s"].append(seconds)
    print(f"| At {options.memories:,} memories | Keepwell | Peer | Ratio |")
    for name in ours.figures:
        mine, theirs = median(ours.figures[name]), median(peer.figures[name])
        print(f"| {name} | {mine:.1f} | {theirs:.1f} | {mine / theirs:.2f} |")


if __name__ == "__main__":
    main()
