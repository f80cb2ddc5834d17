"""The programs of the pipeline: ridge regression on one feature. They need only Python."""

import json
import os
import random
import shutil
import sys
from pathlib import Path


def prepare(rows: str, out: str) -> None:
    noise = random.Random(0)
    for part in ("train", "test"):
        xs = [noise.gauss(0, 1) for _ in range(int(rows))]
        points = [(x, 3 * x + noise.gauss(0, 0.1)) for x in xs]
        Path(out, f"{part}.json").write_text(json.dumps(points))
    print(f"wrote {rows} rows for training and {rows} for testing")


def train(data: str, penalty: str, out: str) -> None:
    points, held_out = (json.loads(Path(data, f"{p}.json").read_text()) for p in ("train", "test"))
    spread = sum(x * x for x, _ in points) + float(penalty) * len(points)
    weight = sum(x * y for x, y in points) / spread
    loss = sum((weight * x - y) ** 2 for x, y in held_out) / len(held_out)
    Path(out, "model.json").write_text(json.dumps({"weight": weight, "penalty": float(penalty)}))
    Path(os.environ["FLUENTJOBS_OUTPUT_LOSS"]).write_text(f"{loss:.4f}")
    print(f"weight {weight:.3f}, loss {loss:.4f}")


def pick(out: str, *candidates: str) -> None:
    loss, model = min(zip(map(float, candidates[::2]), candidates[1::2], strict=True))
    shutil.copy(Path(model, "model.json"), out)
    Path(os.environ["FLUENTJOBS_OUTPUT_LOSS"]).write_text(str(loss))


def clean(data: str) -> None:
    state = os.environ["FLUENTJOBS_PIPELINE_STATE"]
    if state != "SUCCEEDED":
        print(f"the pipeline ended as {state}, so its data is kept in {data}")
        return
    for file in Path(data).glob("*.json"):
        file.unlink()
    print("removed the prepared data")


if __name__ == "__main__":
    {"prepare": prepare, "train": train, "pick": pick, "clean": clean}[sys.argv[1]](*sys.argv[2:])
