"""What checking a credential costs, beside the work of a search at 1,000 memories.

uv run python -m tests.bench.credential_check DATA_FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path

from keepwell.memories.models import NewMemories
from keepwell.memories.write import store_memories
from keepwell.retrieval.models import Search
from keepwell.retrieval.search import search_memories
from keepwell.services import open_services
from keepwell.settings import Settings
from keepwell_tenants.accounts import create_tenant
from keepwell_tenants.allowance import Allowance
from keepwell_tenants.secret import SecretKind
from tests.bench import datasets


def measure(services, tenants):
    with services.database.write() as connection:
        presented = SecretKind.KEY, create_tenant(connection, "bench").api_key, ""
    authenticator, allowance = services.authenticator, Allowance(10**7)
    scope = authenticator.check(*presented)
    memories = [{"content": m["content"]} for tenant in tenants for m in tenant.memories][:1000]
    store_memories(services, scope, NewMemories(memories=memories))
    queries = [question["query"] for tenant in tenants for question in tenant.questions][:500]
    steps = {
        "A search, without HTTP or MCP": lambda query: search_memories(
            services, scope, Search(query=query)
        ),
        "A known credential, and its rate limit": lambda _: allowance.spend(
            authenticator.recall(*presented)
        ),
        "A credential's first use": lambda _: authenticator.check(*presented),
    }
    seconds = dict.fromkeys(steps, 0.0)
    for query in queries:  # In turn, so that each meets the caches as a real request would.
        for name, step in steps.items():
            start = time.process_time()
            step(query)
            seconds[name] += time.process_time() - start
    for name, total in seconds.items():
        milliseconds, share = 1000 * total / len(queries), total / max(seconds.values())
        print(f"| {name} | {milliseconds:.2f} ms | {share:.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    tenants = datasets.load(parser.parse_args().data, "turns")
    with tempfile.TemporaryDirectory() as data, open_services(Settings(data_dir=data)) as services:
        measure(services, tenants)


if __name__ == "__main__":
    main()
