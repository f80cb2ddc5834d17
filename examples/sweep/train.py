"""Fits a line by gradient descent, and fails if it diverges. It needs only Python."""

import argparse
import random
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--rate", type=float, required=True)
parser.add_argument("--loss-file", type=Path, required=True)
options = parser.parse_args()

noise = random.Random(0)
points = [(x, 3 * x + noise.gauss(0, 0.1)) for x in (noise.gauss(0, 1) for _ in range(200))]
weight = 0.0
for _ in range(20):
    weight -= options.rate * sum(2 * (weight * x - y) * x for x, y in points) / len(points)
loss = sum((weight * x - y) ** 2 for x, y in points) / len(points)
if loss > 1e6:
    sys.exit(f"diverged: the loss is {loss:.3g}")
options.loss_file.write_text(f"{loss:.4f}")
