"""CPU time to build and serialize one job, beside each vendor's SDK.

The best of 30 rounds of 200 jobs, with the peers' own timer and length of a round. The rounds
alternate, so that a busy machine slows all alike.
"""

import json
import runpy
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


def best_times(timer: Callable[..., float], builds: list[Callable[[], object]]) -> list[float]:
    rounds = [[timer(build, 200) for build in builds] for _ in range(30)]
    return [min(times) * 1e6 for times in zip(*rounds, strict=True)]


def main() -> None:
    bench = runpy.run_path(str(PEERS))
    peers, timer = bench["PEERS"], bench["seconds_per_job"]
    for name, sdk in SDKS.items():
        ours, theirs = getattr(jobs, name)(), peers[sdk]()
        body = json.loads(ours())
        own, other, floor, dump = best_times(
            timer, [ours, theirs, peers["floor"](), partial(json.dumps, body)]
        )
        print(
            f"  {name:<11}{own:4.0f} us, {len(ours()):,} bytes (json.dumps alone {dump:.0f} us); "
            f"{sdk} {other:.0f} us, {len(theirs()):,} bytes: {other / own:.1f} times as fast"
        )
        if name == "batchai":
            print(
                f"  {'':<11}{own / floor:.1f} times a dict literal and json.dumps ({floor:.0f} us)"
            )
