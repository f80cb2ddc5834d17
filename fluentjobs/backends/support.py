"""How a backend treats each setting: carried, noted or refused, and never dropped in silence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from fluentjobs.errors import UnsupportedError
from fluentjobs.model import checks
from fluentjobs.model.overrides import IMPORTED, Override, merge, outline, replaced
from fluentjobs.model.spec import JobSpec

if TYPE_CHECKING:
    from pathlib import Path

    from fluentjobs.backends.code import Listing

# Each optional field of JobSpec, and the call that sets it.
SETTINGS = {
    "display_name": "with_display_name",
    "labels": "with_label",
    "node_count": "with_node_count",
    "cpu": "with_cpu",
    "memory": "with_memory",
    "disk": "with_disk",
    "gpu": "with_gpu",
    "machine_types": "with_machine_type",
    "spot": "with_spot",
    "priority": "with_priority",
    "image": "with_container_image",
    "role_images": "with_container_image(role=)",
    "registry": "define_container_settings (registry)",
    "shm_size": "with_shm_size",
    "code": "with_code",
    "requirements_file": "with_requirements_file",
    "preparation": "with_job_preparation_command_line",
    "extra_args": "with_extra_args",
    "environment": "with_environment_variable",
    "secrets": "with_secret",
    "inputs": "with_input_directory, with_input_file",
    "outputs": "with_output_directory",
    "timeout": "with_timeout",
    "retry": "with_retry",
    "std_out_err_path_prefix": "with_std_out_err_path_prefix",
    "mounts": "Batch AI mounts",
    "mount_root": "with_mount_root",
    "package_uris": "with_package_uris",
    "runtime": "with_runtime_version",
    "job_dir": "with_job_dir",
    "container_options": "define_container_settings (resources, ports, probes and the like)",
    "container_data": "define_container_settings (mounts, variables from the cluster, hooks)",
    "pod": "define_pod",
    "sidecars": "define_sidecar",
    "init_containers": "define_init_container",
    "file_outputs": "with_file_output",
    "caching": "with_caching",
    "overrides": "with_override",
}
_BY_RULE = SETTINGS.keys() - {"overrides"}  # Each override is judged by itself.


class Rule(NamedTuple):
    """A setting's usual fate. A renderer may still refuse single values of it."""

    verdict: Literal["carried", "noted", "refused"]
    text: str


Rules: TypeAlias = Mapping[str, Rule]


_CARRIED = Rule("carried", "")


def carried() -> Rule:
    return _CARRIED


def noted(why: str) -> Rule:
    return Rule("noted", why)


def refused(why_and_remedy: str) -> Rule:
    return Rule("refused", why_and_remedy)


NO_RESULTS = refused("nothing would hand the file back. Write it to an output directory instead.")
NOT_MOUNTED = noted("nothing is mounted; their files must lie under with_mount_root.")
NOT_CACHED = noted("only steps of a pipeline on Local or Argo are cached; this job always runs.")
_NO_PODS = refused("only Kubernetes has these. Add them to the job for that backend alone.")
WITHOUT_PODS: Rules = {
    "container_options": noted("only Kubernetes has these."),
    "container_data": _NO_PODS,
    "pod": noted("only Kubernetes has pods."),
    "sidecars": _NO_PODS,
    "init_containers": _NO_PODS,
}


def present(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a body that have a value."""
    kept = {}
    for key, value in fields.items():  # Quicker than a comprehension, before Python 3.12.
        if value is not None:
            kept[key] = value
    return kept


class Review:
    """Gathers one rendering's notes and obstacles, so that a single error lists them all."""

    def __init__(self, backend: str, spec: JobSpec, rules: Rules) -> None:
        self._backend, self._spec = backend, spec
        self.notes: list[str] = []
        self._obstacles: list[str] = []
        for setting in spec.given:
            if rules.get(setting) is not _CARRIED and setting in _BY_RULE:
                rule = rules[setting]
                (self.note if rule.verdict == "noted" else self.refuse)(setting, rule.text)
        for override in spec.overrides:
            if override.backend != backend.lower():
                self._pass_over(override)

    def _pass_over(self, override: Override) -> None:
        """An override for another backend."""
        other, patch, required = override
        keys = outline(patch)
        if IMPORTED in patch:
            setting, which = "fj.load", f"what only {other} reads in the job's file"
        else:
            setting, which = "overrides", f"the override for {other}"
        if required:
            advice = f"Use {other}, or drop it with with_override({other!r}, None)."
            self.refuse(setting, f"the job depends on {which} ({keys}). {advice}")
        elif keys:
            self.note(setting, f"{which} ({keys}) does not apply here.")

    def note(self, setting: str, text: str) -> None:
        self.notes.append(f"{SETTINGS.get(setting, setting)}: {text}")

    def refuse(self, setting: str, text: str) -> None:
        self._obstacles.append(f"{SETTINGS.get(setting, setting)}: {text}")

    def code(self, never: Path | None = None) -> Listing | None:
        """The files to ship, with a note on what is left out."""
        if self._spec.code is None:
            return None
        from fluentjobs.backends.code import list_code

        listing = list_code(self._spec.code, [never] if never else [])
        if note := listing.note():
            self.note("code", note)
        return listing

    def stop_if_refused(self) -> None:
        if self._obstacles:
            message = f"{self._backend} cannot take the job {self._spec.name!r}:"
            raise UnsupportedError(message, list(dict.fromkeys(self._obstacles)))

    def conclude(self) -> tuple[str, ...]:
        """The notes, if nothing was refused."""
        self.stop_if_refused()
        return tuple(dict.fromkeys(self.notes)) if self.notes else ()

    def overridden(self, body: dict[str, Any], *mappings: str) -> dict[str, Any]:
        """The body with the job's overrides for this backend merged in.

        `mappings` are dotted paths that the backend goes on to use. They exist afterwards.
        """
        for backend, patch, _ in self._spec.overrides:
            if backend == self._backend.lower():
                fields = {**patch, IMPORTED: {}}  # What is told to the renderer is no field.
                if IMPORTED in patch and (keys := ", ".join(replaced(body, fields))):
                    self.note(
                        "fj.load", f"no setting changes {keys}. Edit the job's file for that."
                    )
                body = merge(body, patch)
        for path in mappings:
            node = body
            for key in path.split("."):
                node = node.setdefault(key, {})
                if not isinstance(node, dict):
                    raise checks.bad(f"with_override, at {path}", node, "it must stay a mapping.")
        return body
