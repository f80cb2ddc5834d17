"""A run as the commands show it: a line, a JSON object and an exit code."""

from __future__ import annotations

from collections.abc import Iterable

from fluentjobs.cli import console
from fluentjobs.runs.pipeline_run import PipelineRun
from fluentjobs.runs.run import Run
from fluentjobs.runs.status import State, Status


def notes(texts: Iterable[str]) -> None:
    for text in texts:
        console.say(f"note: {text}")


def outputs(run: Run) -> None:
    steps = run.steps if isinstance(run, PipelineRun) else {"": run}
    for name, step in steps.items():
        for id, place in step.outputs.items():
            console.say(f"output {id}{f' of {name}' if name else ''}: {place}")


def identity(run: Run) -> dict[str, object]:
    return {"id": run.id, "uri": run.uri, "url": run.url, "outputs": dict(run.outputs)}


def _fields(status: Status) -> dict[str, object]:
    return {
        "state": status.state.name,
        "exit_code": status.exit_code,
        "message": status.message,
        "failed_rank": status.failed_rank,
    }


def record(run: Run, status: Status, *, steps: bool = True) -> dict[str, object]:
    data = identity(run) | _fields(status)
    if steps and isinstance(run, PipelineRun):
        data["steps"] = {
            name: record(run.steps[name], its) for name, its in run._driver.step_statuses().items()
        }
    return data


def show(run: Run, status: Status, as_json: bool) -> None:
    if as_json:
        console.show_json(record(run, status))
        return
    console.show(_line(run.id, status))
    if isinstance(run, PipelineRun):
        for name, its in run._driver.step_statuses().items():
            console.show(f"  {_line(name, its)}")


def _line(name: str, status: Status) -> str:
    return "\t".join(
        filter(None, [name, status.state.name, " ".join((status.message or "").split())])
    )


def exit_code(status: Status) -> int:
    """Zero for success, and for a run that has not ended."""
    if status.state is State.FAILED:
        return status.exit_code if status.exit_code and 0 < status.exit_code < 256 else 1
    codes = {State.TIMED_OUT: console.TIMED_OUT, State.CANCELLED: console.CANCELLED}
    return codes.get(status.state, 0)
