"""The file that is being loaded, and the steps of building a job that all formats share."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from fluentjobs.errors import DefinitionError
from fluentjobs.files.importers.shapes import PLACEHOLDER, Fault, is_placeholder, required
from fluentjobs.files.values import key_of
from fluentjobs.launch import variables
from fluentjobs.model.arguments import Word
from fluentjobs.model.secrets import looks_secret
from fluentjobs.stages.job import Job
from fluentjobs.stages.start import WithToolType, define


class Source(NamedTuple):
    file: str
    folder: Path
    name: str | None
    python_module: str | None
    package_uris: tuple[str, ...]
    image: str | None
    doubts: list[str]  # They become warnings once the job has loaded.

    def warn(self, key: str, text: str) -> None:
        self.doubts.append(f"{self.file}: {key}: {text}")

    def packages(self, written: Iterable[str] | None) -> tuple[str, ...]:
        """The file's packages, or the keyword's if it has none or only placeholders."""
        uris = tuple(written or ())
        return self.package_uris if self.package_uris and all(map(is_placeholder, uris)) else uris

    def define(self, name: str | None, key: str) -> WithToolType:
        """Starts the job under the name that the file gives it, if it gives one."""
        with at(key):
            return define(name or self.name or PurePath(self.file).stem.strip() or "job")


@contextmanager
def at(key: str) -> Iterator[None]:
    """Lays what the builder refuses at this key's door."""
    try:
        yield
    except DefinitionError as error:
        refused = re.search(r": got '([^']*)', but", str(error))
        if refused and PLACEHOLDER.search(refused[1]):
            raise Fault(key, f"{error} If that is a placeholder, fill it in.") from None
        raise Fault(key, str(error)) from None


def by_name(entries: Iterable[dict[str, Any]], field: str, key: str) -> dict[str, Any]:
    """A list's entries by the field that names them, each with its key."""
    named: dict[str, Any] = {}
    for index, entry in enumerate(entries):
        place = key_of(key, index)
        name = required(entry, field, place)
        if name in named:
            raise Fault(key_of(place, field), f"{name!r} is given twice. Keep one.")
        named[name] = entry, place
    return named


def with_labels(job: Job[Any], labels: Mapping[str, str], key: str) -> Job[Any]:
    for name, value in labels.items():
        with at(key_of(key, name)):
            job = job.with_label(name, value)
    return job


def can_set(job: Job[Any], name: str) -> bool:
    """Whether a job may set this variable, rather than be given it when it starts."""
    reserved = variables.NODE_VARIABLES + variables.OF_TOOLKIT.get(job._spec.program.toolkit, ())
    return name.isascii() and name.isidentifier() and name not in reserved


def is_ours(job: Job[Any], name: str) -> bool:
    """Whether we wrote this variable into the file, and will work it out again."""
    spec = job._spec
    return (
        name == variables.RUN_ID
        or (name == variables.PYTORCH_BACKEND and spec.program.communication_backend is not None)
        or (name == "FLUENTJOBS_NODE_COUNT" and spec.node_count > 1)
        or name in map(variables.input_name, spec.inputs)
        or name in map(variables.output_name, spec.outputs)
    )


def with_variable(job: Job[Any], name: str, value: Word, source: Source, key: str) -> Job[Any]:
    with at(key):
        if not looks_secret(name):
            return job.with_environment_variable(name, value)
        # The builder's warning would point at this line, which tells its reader nothing.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            job = job.with_environment_variable(name, value)
    for warning in caught:
        source.warn(key, str(warning.message))
    return job
