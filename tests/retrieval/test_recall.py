from statistics import fmean

import pytest

from tests.bench import datasets
from tests.bench.recall import TARGETS, recalls


@pytest.mark.parametrize("name", TARGETS)
def test_recall_meets_its_target(server, data_folder, name):
    tenants = datasets.load(data_folder, name)
    assert (
        fmean(recall for tenant in tenants for recall in recalls(server, tenant)) >= TARGETS[name]
    )
