"""CPU time to build and serialize one job, beside each vendor's SDK.

The best of 60 rounds of 30 jobs. The rounds alternate, so that a busy machine slows all alike.
"""

import json
import runpy
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import jobs

PEERS = Path(__file__).parents[2] / "shared/tools/peer_bench.py"
SDKS = {
    "batchai": "batchai",
    "azureml": "azure-ai-ml",
    "vertex": "aiplatform",
    "kubernetes": "kubernetes",
}


def best_times(builds: list[Callable[[], object]]) -> list[float]:
    best = [float("inf")] * len(builds)
    for _ in range(60):
        for index, build in enumerate(builds):
            start = time.process_time()
            for _ in range(30):
                build()
            best[index] = min(best[index], (time.process_time() - start) / 30 * 1e6)
    return best


def main() -> None:
    peers = runpy.run_path(str(PEERS))["PEERS"]
    for name, sdk in SDKS.items():
        ours, theirs = getattr(jobs, name)(), peers[sdk]()
        body = json.loads(ours())
        own, other, floor, dump = best_times(
            [ours, theirs, peers["floor"](), partial(json.dumps, body)]
        )
        print(
            f"  {name:<11}{own:4.0f} us, {len(ours()):,} bytes (json.dumps alone {dump:.0f} us); "
            f"{sdk} {other:.0f} us, {len(theirs()):,} bytes: {other / own:.1f} times as fast"
        )
        if name == "batchai":
            print(
                f"  {'':<11}{own / floor:.1f} times a dict literal and json.dumps ({floor:.0f} us)"
            )
