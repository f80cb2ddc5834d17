"""Run ids, and the fingerprint that tells whether a run belongs to the job at hand."""

from __future__ import annotations

import json
import os
import re
from functools import cache
from typing import Any, NamedTuple

from attrs import asdict, has

from fluentjobs.model import checks
from fluentjobs.model.spec import JobSpec

_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode()).hexdigest()


class IdRule(NamedTuple):
    """What one backend allows in a run id."""

    first: str  # As in a regular expression's character class.
    rest: str
    longest: int
    allowed: str  # The same for people.
    separator: str = "-"
    last: str | None = None

    def fits(self, id: str) -> bool:
        return len(id) <= self.longest and _pattern(self).fullmatch(id) is not None

    def legal(self, name: str, spare: int = 0) -> str:
        """The name as an id, `spare` characters short of the limit. A cut name ends in its hash."""
        room = self.longest - spare
        if len(name) <= room and self.fits(name):
            return name
        id = name if self.fits("aA") else name.lower()
        id = re.sub(f"[^{self.rest}]+", self.separator, id).strip(self.separator)
        if not self.fits(id[:1]):
            id = f"job{self.separator}{id or digest(name)[:6]}"
        return id if len(id) <= room else f"{id[: room - 7]}{self.separator}{digest(name)[:6]}"

    def for_render(self, name: str, run_id: str | None) -> str:
        """An explicit id as it is, or refused; else the job's name made legal."""
        if run_id is None:
            return name if self.fits(name) else self.legal(name)
        if not self.fits(checks.text("run_id", run_id)):
            advice = (
                f"it must be {self.allowed}, at most {self.longest}. Try {self.legal(run_id)!r}."
            )
            raise checks.bad("run_id", run_id, advice)
        return run_id

    def for_submit(self, name: str, run_id: str | None) -> str:
        if run_id is not None:
            return self.for_render(name, run_id)
        suffix = self.separator + os.urandom(5).hex()
        return self.legal(name, len(suffix)) + suffix


@cache
def _pattern(rule: IdRule) -> re.Pattern[str]:
    return re.compile(
        f"[{rule.first}][{rule.rest}]*" + (f"(?<=[{rule.last}])" if rule.last else "")
    )


def fingerprint(spec: JobSpec, *more: object) -> str:
    """Equal for equal jobs, in every process. The values of secrets play no part in it.

    Unset fields are left out, so that a release which adds one still adopts older runs.
    """
    # An override's keys may mix names and indices, which cannot be sorted until they are JSON.
    plain = json.loads(json.dumps([spec, *more], default=_set_fields))
    return digest(json.dumps(plain, sort_keys=True))[:32]


def body_fingerprint(body: object) -> str:
    """For a service, two jobs are the same if their bodies are. It is fit to be a label."""
    return "f" + digest(_canonical(body))[:31]


def _set_fields(value: Any) -> object:
    if not has(type(value)):
        return repr(value)
    return asdict(value, recurse=False, filter=lambda f, v: f.eq and v not in (f.default, {}))
