"""The benchmark's twelve mistakes, and its jobs."""

import json
import runpy
from collections import Counter

import pytest
from support import ROOT


def test_no_mistake_is_sent():
    outcomes = runpy.run_path(ROOT / "benchmarks/mistakes.py")["outcomes"]()
    assert Counter(outcomes.values()) == {"type checker": 6, "refused": 2, "harmless": 4}


@pytest.mark.parametrize("backend", ["batchai", "azureml", "vertex", "kubernetes"])
def test_the_timed_job_has_every_part(backend):
    text = runpy.run_path(ROOT / "benchmarks/jobs.py")[backend]()()
    assert json.loads(text)
    for part in ("train.py", "--epochs 10", "baseline", "INPUT_DATA", "OUTPUT_MODEL"):
        assert part in text
