"""What the training programs share: a line to fit, a report, and a way to fail on request.

Each program takes an output directory, then any arguments. They must run on Python 3.6.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy

OUTPUT = Path(sys.argv[1])
STEPS = 60
RATE = 0.1


def shard(rank):
    """Noisy points near one plane. No two ranks see the same, so only exchange equals them."""
    random = numpy.random.RandomState(rank)
    x = random.normal(size=(64, 3))
    y = x @ [[2], [-3], [0.5]] + random.normal(scale=0.1, size=(64, 1))
    return x.astype("float32"), y.astype("float32")


def steps(rank):
    """The step numbers. In the middle, rank 1 fails in the way that FAULT names."""
    fault = os.environ.get("FAULT")
    for step in range(STEPS):
        if fault and rank == 1 and step == STEPS // 2:
            print("giving up at", time.time(), file=sys.stderr)
            if fault == "exit":
                sys.exit(7)
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise ValueError("bad batch")
        yield step


def report(rank, size, losses, weights):
    facts = {
        "size": size,
        "node": int(os.environ["FLUENTJOBS_NODE_RANK"]),
        "losses": [float(loss) for loss in losses],
        "weights": numpy.ravel(weights).tolist(),
        "args": [os.fsencode(arg).decode() for arg in sys.argv[2:]],
    }
    (OUTPUT / f"rank-{rank}.json").write_text(json.dumps(facts))
    print(f"rank {rank} of {size} is done")
