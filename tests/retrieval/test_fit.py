import numpy as np
import pytest

from keepwell.retrieval.fit import Example, fit


def test_the_weights_behind_made_up_choices_are_recovered():
    random, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    examples = []
    for signals in random.normal(size=(1500, 20, 3)):
        chosen = np.argmax(signals @ true + random.gumbel(size=20))
        examples.append(Example(signals, np.arange(20) == chosen))
    assert fit(examples) == pytest.approx(true, abs=0.12)
