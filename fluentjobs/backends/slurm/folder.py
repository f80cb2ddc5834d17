"""The files of one Slurm run, on the file system that the nodes share.

slurm.json   the record: format, fingerprint, outputs, notes and, once known, Slurm's job id
job.sh       the batch script
job-id       written by the script as it starts; `attempt` counts, and `exit` holds its code
state        the last state in which the queue showed the job as ended
logs/        `attempt-N.rank-R.stdout` and the like; `attempt-N.ends` names the deciding rank
results/     the file outputs of a run that succeeded
code/, outputs/
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from fluentjobs.errors import BackendError

FORMAT = 1


class RunFolder:
    fields = frozenset(
        {"format", "fingerprint", "outputs", "notes", "job_id", "cluster", "submitted"}
    )

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = path / "slurm.json"
        self.script = path / "job.sh"
        self.logs = path / "logs"
        self.results = path / "results"

    def text(self, name: str) -> str:
        """A small file that the job may not have written yet."""
        try:
            return (self.path / name).read_text().strip()
        except FileNotFoundError:
            return ""

    def read(self) -> dict[str, Any]:
        try:
            record = json.loads(self.record.read_bytes())
        except OSError as error:
            raise BackendError(
                f"There is no run in {self.path}: {error}.", self.path.name
            ) from None
        except ValueError:
            record = None
        if isinstance(record, dict) and record.get("format") not in (None, FORMAT):
            raise BackendError(
                f"{self.record} is from a newer fluentjobs. Upgrade.", self.path.name
            )
        if not isinstance(record, dict) or not record.keys() >= self.fields:
            raise BackendError(f"{self.record} is damaged.", self.path.name)
        return record

    def write(self, record: dict[str, Any]) -> None:
        draft = self.path / f".record-{os.urandom(4).hex()}"
        draft.write_text(json.dumps({**record, "format": FORMAT}) + "\n")
        draft.replace(self.record)
