"""Prepare data, train with three penalties in parallel, pick the best and clean up.

python pipeline.py [local | slurm | argo]
"""

import sys
from pathlib import Path

import fluentjobs as fj


def step(name: str, *args: str | float | fj.Reference) -> fj.Job:
    return (
        fj.define(name)
        .define_python()
        .with_python_script_file("steps.py")
        .with_args(*args)
        .attach()
        .with_code(Path(__file__).parent)
        .with_container_image("python:3.12-slim")
        .with_timeout("10m")
    )


prepare = (
    step("prepare", "prepare", fj.param("rows", 200), fj.output_path("data"))
    .with_display_name("Prepare the data")
    .with_output_directory("data")
)
data = prepare.output_directory("data")

trials = [
    step(f"train-{penalty}", "train", data, penalty, fj.output_path("model"))
    .with_output_directory("model")
    .with_file_output("loss")
    .with_retry(2, backoff="5s")
    .with_caching()
    for penalty in (0, 0.1, 10)
]

candidates = [item for t in trials for item in (t.output("loss"), t.output_directory("model"))]
pick = (
    step("pick", "pick", fj.output_path("best"), *candidates)
    .with_output_directory("best")
    .with_file_output("loss")
)

pipeline = fj.pipeline("ridge", pick, on_exit=step("clean-up", "clean", data))

if __name__ == "__main__":
    where = sys.argv[1] if sys.argv[1:] else "local"
    if where == "argo":
        print(pipeline.render(fj.Argo(output_prefix="pvc://results")).for_cli())
    else:
        best = pipeline.run({"local": fj.Local, "slurm": fj.Slurm}[where]()).steps["pick"]
        print(f"loss {best.read_output('loss')}, model in {best.outputs['best']}")
