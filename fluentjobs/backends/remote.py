"""What the clients of all remote services do alike."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any, TypeVar

from fluentjobs.backends.http import ServiceError, UnclearError
from fluentjobs.errors import BackendError
from fluentjobs.runs.status import State

T = TypeVar("T")


@contextmanager
def submitting(run_id: str) -> Iterator[None]:
    """Whatever goes wrong in a submission, the user learns the run's id."""
    try:
        yield
    except BackendError as error:
        error.run_id = run_id
        raise
    except OSError as error:
        raise BackendError(
            f"The files of {run_id} could not be read or written: {error}.", run_id
        ) from None
    except KeyboardInterrupt:
        print(
            f"fluentjobs: the run {run_id} may have been created. {again(run_id)}", file=sys.stderr
        )
        raise


def again(run_id: str) -> str:
    return f"Submitting the same job with run_id={run_id!r} finds that run, or else starts it."


def unknown_outcome(run_id: str, cause: BackendError) -> BackendError:
    return BackendError(
        f"It is unknown whether the run {run_id} was created, and it may be billed: {cause}. "
        + again(run_id)
    )


def another_job(run_id: str) -> BackendError:
    return BackendError(
        f"The run {run_id} exists already, with another job. Choose another run_id."
    )


def create_named(
    run_id: str, send: Callable[[], T], fetch: Callable[[], T | None], is_same: Callable[[T], bool]
) -> T:
    """Create a job whose name is ours to choose, so that sending it twice cannot make two.

    A refusal may only mean that an earlier try, whose reply was lost, got through.
    """
    try:
        job = send()
    except (ServiceError, UnclearError) as error:
        try:
            found = fetch()
        except BackendError as failure:
            if isinstance(error, ServiceError) and not error.after_unclear:
                raise error from None
            raise unknown_outcome(run_id, failure) from None
        if found is None:
            raise (
                unknown_outcome(run_id, error) if isinstance(error, UnclearError) else error
            ) from None
        job = found
    if not is_same(job):
        raise another_job(run_id)
    return job


def among(
    listed: Iterable[dict[str, Any]], wanted: Mapping[str, T], key: Callable[[dict[str, Any]], str]
) -> Iterator[tuple[T, dict[str, Any]]]:
    """The wanted jobs of a listing, which is read no further than the last of them."""
    missing = dict(wanted)
    for job in listed:
        if key(job) in missing:
            yield missing.pop(key(job)), job
            if not missing:
                return


def dig(data: object, *keys: str | int) -> Any:
    """A value deep in a reply, or None: services leave out whatever is empty."""
    for key in keys:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


def state_of(raw: object, states: Mapping[str, State]) -> tuple[State, str | None]:
    """Our state, and for one that we do not know, the service's own word."""
    if isinstance(raw, str) and raw in states:
        return states[raw], None
    return State.UNKNOWN, f"the service says {raw}"


def moment(text: object) -> float | None:
    """An RFC 3339 time in UTC, as seconds. Python 3.10 reads neither its Z nor nine decimals."""
    match = re.fullmatch(r"([\d-]{10}T[\d:]{8})(\.\d+)?(Z|\+00:00)?", str(text))
    if match is None:
        return None
    whole = datetime.fromisoformat(match[1]).replace(tzinfo=timezone.utc)
    return whole.timestamp() + float(match[2] or 0)


def ran_out(start: object, end: object, limit: float | None) -> bool:
    """Services cancel a job at its time limit, and do not say that this was why."""
    began, ended = moment(start), moment(end)
    return bool(limit and began and ended and ended - began >= limit)
