"""Refit the ranking weights on the first half of each set's tenants, and print the new table.

uv run python -m tests.bench.refit DATA_FOLDER
"""

import argparse
import tempfile
from pathlib import Path

from keepwell.services import open_services  # isort: skip (sets thread counts before numpy loads)

import numpy as np

from keepwell.memories.models import NewMemories
from keepwell.memories.reach import select
from keepwell.memories.write import store_memories
from keepwell.retrieval.candidates import gather
from keepwell.retrieval.fit import Example, fit
from keepwell.retrieval.models import Search
from keepwell.retrieval.probe import make_probe
from keepwell.retrieval.signals import measure
from keepwell.retrieval.weights import FITTED
from keepwell.settings import Settings
from keepwell.text.encoding import embed
from keepwell_tenants.accounts import create_tenant
from keepwell_tenants.scope import OWNER, Scope
from tests.bench import datasets

COLUMNS = {"turn": ["turns"], "note": ["facts", "preferences"]}
UNSEEN_IN_NOTES = [
    "speaker",
    "asks",
]  # No labelled note has these, so they take the turns' weights.


def examples(services, tenant, names):
    with services.database.write() as connection:
        scope = Scope(create_tenant(connection, "refit").id, "refit", OWNER)
    saved = store_memories(services, scope, NewMemories(memories=tenant.memories)).results
    with services.store.read(scope) as reader:
        serials = [reader.current(each.id).serial for each in saved]
        covers = dict(zip(serials, tenant.covers, strict=True))
        passages = reader.collection().passage_count
        for question in tenant.questions:
            search = Search(query=question["query"])
            selection = select(scope, search)
            probe = make_probe(
                services.model,
                reader,
                search.query,
                embed(services.model, search.query),
                passages,
                selection.now,
            )
            found = gather(services.store, reader, probe, selection, search.limit)
            signals = measure(probe, found.overlap)
            eligible = found.overlap.candidates[: found.eligible]
            yield Example(
                np.array([signals[name][: found.eligible] for name in names]).T,
                np.array([not covers[c.serial].isdisjoint(question["evidence"]) for c in eligible]),
            )


def fit_column(services, folder, column):
    # A note has no neighbours, so its window is its maxsim.
    names = [name for name in FITTED if column == "turn" or name != "window"]
    training = [
        example
        for name in COLUMNS[column]
        for tenant in datasets.halves(datasets.load(folder, name))[0]
        for example in examples(services, tenant, names)
    ]
    return dict(zip(names, fit(training), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    with tempfile.TemporaryDirectory() as data, open_services(Settings(data_dir=data)) as services:
        turn, note = (fit_column(services, folder, column) for column in COLUMNS)
    note |= {"window": 0} | {name: turn[name] for name in UNSEEN_IN_NOTES}
    for name in FITTED:
        print(f'"{name}": Weight({turn[name]:.1f}, {note[name]:.1f}),')


if __name__ == "__main__":
    main()
