"""Recall@10 through the REST API, with default settings.

uv run python -m tests.bench.recall DATA_FOLDER
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tests.bench import datasets
from tests.harness import Server

TARGETS = {"turns": 0.81, "facts": 0.82, "preferences": 0.71}


def recalls(server, tenant):
    user = server.new_user()
    covers = defaultdict(set)
    for memory_id, evidence in zip(user.store_all(tenant.memories), tenant.covers, strict=True):
        covers[memory_id] |= evidence
    return [
        datasets.recall(question, [covers[hit["id"]] for hit in user.search(question["query"])])
        for question in tenant.questions
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    print("| Set | Questions | Recall@10 | Fitted half | Held-out half | Target |")
    missed = False
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        for name, target in TARGETS.items():
            fitted, held_out = (
                [recall for tenant in half for recall in recalls(server, tenant)]
                for half in datasets.halves(datasets.load(folder, name))
            )
            every = fitted + held_out
            figures = " | ".join(f"{fmean(part):.3f}" for part in (every, fitted, held_out))
            print(f"| {name} | {len(every):,} | {figures} | {target} |")
            missed |= fmean(every) < target
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
