"""Earlier successes of cached steps: one small file for each key, in `.cache` beside the runs."""

from __future__ import annotations

import os
import re
import shutil
import sysconfig
from collections.abc import Callable
from pathlib import Path

from fluentjobs.backends.fingerprints import body_fingerprint, fingerprint
from fluentjobs.backends.local.driver import LocalDriver
from fluentjobs.backends.local.folder import RunFolder, read_json, write_json
from fluentjobs.backends.local.pipeline import digests
from fluentjobs.backends.local.pipeline.sources import source_files
from fluentjobs.backends.local.render import Settings, render
from fluentjobs.backends.steps import Steps
from fluentjobs.backends.submitter import absolute, own_environment
from fluentjobs.errors import BackendError
from fluentjobs.launch.plan import make_plan
from fluentjobs.model import links
from fluentjobs.model.arguments import Variable
from fluentjobs.model.spec import JobSpec
from fluentjobs.runs.status import State

_INSTALLED = re.compile("(site|dist)-packages")


class Cache:
    def __init__(self, steps: Steps, settings: Settings, import_path: list[str]) -> None:
        self._steps, self._settings, self._entries = steps, settings, settings.home / ".cache"
        # What a step did that another comes `after`, as far as it is declared.
        self._marks: dict[str, str] = {}
        self._keyed: set[str] = set()
        self._after: dict[str, list[str]] = {}
        awaited: set[str] = set()
        for name, spec in reversed(list(steps.graph.steps.items())):
            if spec.caching or name in awaited:
                self._keyed.add(name)
                self._after[name] = [step.name for step in spec.after]
                awaited.update(self._after[name])
        self._awaited = awaited
        # PYTHONPATH and editable installs are code. Other packages count by name and version.
        standard = sysconfig.get_path("stdlib")
        self._libraries = [Path(entry) for entry in import_path if _INSTALLED.search(entry)]
        self._import_path = [
            absolute(entry)
            for entry in import_path
            if not _INSTALLED.search(entry) and not entry.startswith(standard)
        ]

    def key(self, name: str, result: Callable[[Variable], str]) -> str | None:
        """None for a step on which no cached one depends."""
        if name not in self._keyed:
            return None
        steps, spec = self._steps, self._steps.bound(name, result)
        payload, code = render(spec, self._settings, "any", reveal=False)
        body = payload.body
        directory = code.source if code else Path.cwd()
        data = [path for kind, path, _ in body["requires"] if kind in ("file", "directory")]
        data += [str(absolute(spec.mount_root))] if spec.mount_root else []
        environment = {**own_environment(body["interpreter"]), **body["environment"]}
        extra = [
            directory / entry for entry in environment.get("PYTHONPATH", "").split(":") if entry
        ]
        words = [word for process in body["processes"] for word in process["argv"]]
        words += [word for argv in body["preparation"] for word in argv]
        words += body["environment"].values()
        words += filter(None, [shutil.which(word, path=environment["PATH"]) for word in words[:1]])
        files = source_files(dict.fromkeys(words), directory, [*extra, *self._import_path])
        own = sorted(
            file
            for file in files
            if not file.is_relative_to(self._settings.home)
            and not any(map(file.is_relative_to, data))
        )
        python = Path(body["interpreter"])
        libraries = {*self._libraries, *python.parent.parent.glob("lib/python*/site-packages")}
        # An earlier step's directory counts by its content, for its place is new in each run.
        definition = links.bind(
            steps.graph.steps[name],
            lambda link: result(link) if link.step else steps.place(link),
            lambda link: f"/{link.name}" if link.step else steps.place(link),
        )
        return fingerprint(
            definition,
            code.digest() if code else str(directory),
            {str(file): digests.of_path(file) for file in own},
            [digests.of_path(Path(path)) for path in data],
            [self._marks[earlier] for earlier in self._after[name]],
            {
                read: os.environ.get(read)
                for read in make_plan(spec).reads
                if read not in spec.secrets
            },
            str(python),
            sorted(entry.name for library in libraries for entry in library.glob("*.dist-info")),
        )

    def _products(self, spec: JobSpec, run: Path) -> list[str]:
        places = [*LocalDriver(run).outputs.values(), str(RunFolder(run).results)]
        places += [str(absolute(spec.job_dir))] if spec.job_dir else []
        return [digests.of_path(Path(place)) for place in places]

    def mark(self, name: str, key: str, spec: JobSpec, run: Path) -> None:
        if name in self._awaited:
            self._marks[name] = body_fingerprint([key, self._products(spec, run)])

    def store(self, key: str, spec: JobSpec, run: Path) -> None:
        results = [file.read_bytes() for file in RunFolder(run).results.glob("*")]
        # A result that points into an input holds only while the input lies there.
        named = [
            source.path
            for source in spec.inputs.values()
            if any(os.fsencode(source.path) in content for content in results)
        ]
        self._entries.mkdir(exist_ok=True)
        entry = {"run": str(run), "products": self._products(spec, run), "inputs": named}
        write_json(self._entries / key, entry)

    def find(self, key: str, spec: JobSpec) -> Path | None:
        """The earlier run, if all that it wrote is still as it left it."""
        try:
            entry = read_json(self._entries / key)
            run = Path(entry["run"])
            is_sound = (
                LocalDriver(run).status().state is State.SUCCEEDED
                and set(entry["inputs"]) <= {source.path for source in spec.inputs.values()}
                and entry["products"] == self._products(spec, run)
            )
        except (OSError, ValueError, KeyError, TypeError, BackendError):
            return None  # There is none, or it was deleted or damaged: the step runs again.
        return run if is_sound else None
