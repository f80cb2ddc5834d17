"""A learning-rate sweep, two trials at a time, with each trial's loss in a table."""

from pathlib import Path

import fluentjobs as fj

RATES = [0.001, 0.01, 0.1, 0.5, 3]

trial = (
    fj.define("trial")
    .define_python()
    .with_python_script_file("train.py")
    .with_args("--loss-file", fj.output_path("loss"))
    .attach()
    .with_code(Path(__file__).parent)
    .with_file_output("loss")
)

if __name__ == "__main__":
    jobs = [trial.with_extra_args("--rate", rate) for rate in RATES]
    runs = fj.submit_all(jobs, fj.Local(), max_running=2)
    statuses = runs.wait()
    print(f"{'rate':<8}{'state':<12}loss")
    for rate, run, status in zip(RATES, runs, statuses, strict=True):
        loss = run.read_output("loss") if status.state is fj.State.SUCCEEDED else "-"
        print(f"{rate:<8}{status.state.name:<12}{loss}")
