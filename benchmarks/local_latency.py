"""Wall time from submit to finished for a job that runs `true`, beside submitit's local executor.

Both use their default wait. The rounds alternate, so that a busy machine slows both alike.
"""

import statistics
import tempfile
import time

import submitit

import fluentjobs as fj

ROUNDS = 15


def ours(folder: str) -> None:
    job = fj.define("true").define_custom_toolkit().with_command("true").attach()
    job.submit(fj.Local(directory=folder)).wait(check=True)


def theirs(folder: str) -> None:
    command = submitit.helpers.CommandFunction(["true"], verbose=False)
    submitit.LocalExecutor(folder).submit(command).result()


def main() -> None:
    times: dict[str, list[float]] = {"fluentjobs": [], "submitit": []}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            for name, runner in zip(times, (ours, theirs), strict=True):
                start = time.perf_counter()
                runner(folder)
                times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    for name, samples in times.items():
        print(f"  {name:<11}median {medians[name]:.3f} s, first {samples[0]:.3f} s")
    print(f"  {medians['submitit'] / medians['fluentjobs']:.1f} times as fast")
