"""`fj.load`: tells a job file's format by its content, and hands it to that format's reader."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fluentjobs.errors import JobFileError
from fluentjobs.files import documents
from fluentjobs.model import checks
from fluentjobs.model.checks import PathText
from fluentjobs.stages.job import Job


def load(
    path: PathText,
    *,
    name: str | None = None,
    python_module: str | None = None,
    package_uris: Sequence[str] | None = None,
    image: str | None = None,
) -> Job[Any]:
    """Read a saved job, or a job file of Batch AI, Azure ML, ML Engine, Vertex or Dataproc.

    The keywords fill in what such files leave to command-line flags, where the file is silent.

    Args:
        path: A file of JSON or YAML. Its content tells its format.
        name: The job's name. By default, the file's name without its extension.
        python_module: The module that an ML Engine or Vertex job runs.
        package_uris: The packages in Cloud Storage that hold that module.
        image: The container image.

    Raises:
        JobFileError: The file cannot be read as a job.
    """
    if not isinstance(path, (str, os.PathLike)):
        raise checks.bad("fj.load", type(path), "it must be the path of a file.")
    file = os.fspath(path)
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(documents.LARGEST + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise JobFileError(file, None, f"it cannot be read: {cause}.") from None
    return from_bytes(
        content,
        file,
        Path(file).parent,
        name=name,
        python_module=python_module,
        package_uris=package_uris,
        image=image,
    )


def from_bytes(
    content: bytes,
    file: str,
    folder: Path,
    *,
    name: str | None = None,
    python_module: str | None = None,
    package_uris: Sequence[str] | None = None,
    image: str | None = None,
) -> Job[Any]:
    """As `load`. Errors name `file`, and the paths in it are relative to `folder`."""
    data = documents.parse(content, file)
    if not isinstance(data, dict) or not data:
        raise JobFileError(file, None, "it holds no job: a job file is a mapping of keys.")
    raise JobFileError(file, None, "it is not a job file of a format that fluentjobs reads.")
