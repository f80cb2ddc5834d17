"""What jobs, pipelines and sweeps check alike when they are handed a backend or jobs."""

from __future__ import annotations

from typing import Any

from fluentjobs.errors import UnsupportedError
from fluentjobs.runs.backend import Backend, Renderer
from fluentjobs.stages.job import _renderer, specs_of

__all__ = ["specs_of", "submitter"]


def submitter(method: str, backend: Renderer[Any] | None) -> Backend[Any]:
    target = _renderer(method, backend)
    if not isinstance(target, Backend):
        raise UnsupportedError(
            f"{type(target).__name__} only renders jobs. Call job.render(backend) for its "
            "payload, or job.run() to run the job on this machine."
        )
    return target
