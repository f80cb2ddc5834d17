"""A job as Batch AI's create-job request."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from fluentjobs.backends.batchai.rules import RULES
from fluentjobs.backends.batchai.toolkit_settings import toolkit_settings
from fluentjobs.backends.batchai.values import ACCOUNT_PLACEHOLDER, Writer, as_written
from fluentjobs.backends.identity import IdRule
from fluentjobs.backends.loaded import finish, note_target, refuse_submitters_files
from fluentjobs.backends.support import Review, present
from fluentjobs.errors import UnsupportedError
from fluentjobs.launch import shell, variables
from fluentjobs.launch.plan import Plan, make_plan
from fluentjobs.model.arguments import path_word
from fluentjobs.model.quantities import docker_size, iso_duration
from fluentjobs.model.shell_text import ShellText
from fluentjobs.model.spec import JobSpec
from fluentjobs.model.storage import Mount
from fluentjobs.runs.payload import Payload, Request

_HOST = "https://management.azure.com"
_VERSION = "?api-version=2018-05-01"
_IDS = IdRule("A-Za-z0-9_-", "A-Za-z0-9_-", 64, "letters, digits, '-' and '_'")
_MOUNT_LISTS = {
    "file_share": "azureFileShares",
    "blob_file_system": "azureBlobFileSystems",
    "file_server": "fileServers",
    "unmanaged": "unmanagedFileSystems",
}


class Target(NamedTuple):
    """Resource ids."""

    experiment: str
    cluster: str


def render(spec: JobSpec, target: Target, run_id: str | None, reveal: bool) -> Payload:
    id = _IDS.for_render(spec.name, run_id)
    plan = make_plan(spec)
    review = Review("BatchAI", spec, RULES)
    review.notes += plan.notes
    if run_id is None and id != spec.name:
        review.note("fj.define", f"Batch AI does not allow this name, so the job is {id!r}.")
    refuse_submitters_files(spec, review)
    write = Writer(spec, review, reveal)
    logs = write.path("std_out_err_path_prefix", spec.std_out_err_path_prefix or "")
    if not logs:
        review.refuse(
            "std_out_err_path_prefix",
            "Batch AI needs a place for the logs, such as '$AZ_BATCHAI_JOB_MOUNT_ROOT/logs'.",
        )
    properties = {
        "cluster": {"id": target.cluster},
        "nodeCount": spec.node_count,
        "schedulingPriority": spec.priority,
        **toolkit_settings(spec, plan, write, review),
        "containerSettings": _container(spec, write, review),
        "jobPreparation": _preparation(spec, write),
        "stdOutErrPathPrefix": logs,
        "inputDirectories": _inputs(spec, write) or None,
        "outputDirectories": _outputs(spec, write, logs) or None,
        "environmentVariables": _environment(spec, plan, id, write),
        "secrets": [
            {"name": name, **write.secret(f"with_secret({name!r})", secret, "value")}
            for name, secret in spec.secrets.items()
        ]
        or None,
        "mountVolumes": _mounts(spec, write) or None,
        "constraints": {"maxWallClockTime": iso_duration(spec.timeout)} if spec.timeout else None,
    }
    for name, resource in (("cluster", target.cluster), ("experiment", target.experiment)):
        note_target(review, name, write.file.get(name), resource)
    if any(ACCOUNT_PLACEHOLDER in f"{m.account}{m.source}" for m in spec.mounts.values()):
        review.note("mounts", f"az fills in {ACCOUNT_PLACEHOLDER}; the service does not.")
    notes = review.conclude()
    body = finish(review, {"properties": present(properties)})

    def job_file() -> str:
        if write.masked:
            raise UnsupportedError(
                "This job file would hold a mask in place of a secret. Use "
                "fj.Secret.from_key_vault, or render(backend, reveal_secrets=True)."
            )
        return json.dumps(body, indent=2) + "\n"

    return Payload(
        method="PUT",
        url=f"{_HOST}{target.experiment}/jobs/{id}{_VERSION}",
        body=body,
        notes=notes,
        before=(Request("PUT", f"{_HOST}{target.experiment}{_VERSION}"),),
        cli=job_file,
    )


def _container(spec: JobSpec, write: Writer, review: Review) -> dict[str, Any] | None:
    if spec.image is None:
        if spec.registry or spec.shm_size:
            review.refuse("image", "the container settings need an image. Give one.")
        return None
    source: dict[str, Any] = {"image": spec.image}
    if spec.registry:
        url, username, password = spec.registry
        if url:
            source["serverUrl"] = url
        if password:
            login = write.secret("with_registry_password", password, "password")
            source["credentials"] = {"username": username, **login}
    shm_size = docker_size(spec.shm_size) if spec.shm_size else None
    return present({"imageSourceRegistry": source, "shmSize": shm_size})


def _preparation(spec: JobSpec, write: Writer) -> dict[str, str] | None:
    # Batch AI creates only the output directories whose place it chooses itself.
    exact = [path_word(output.path) for output in spec.outputs.values() if output.path]
    first = [ShellText(write.command_line(("mkdir", "-p", "--", *exact)))] if exact else []
    commands = [*first, *spec.preparation]
    return {"commandLine": as_written(shell.in_sequence(commands))} if commands else None


def _inputs(spec: JobSpec, write: Writer) -> list[dict[str, str]]:
    return [
        {"id": id, "path": write.path("inputs", source.path)}
        for id, source in spec.inputs.items()
        if source.kind == "directory"
    ]


def _outputs(spec: JobSpec, write: Writer, logs: str) -> list[dict[str, str]]:
    # The place of the logs is the one volume known to outlast the job.
    directories = []
    for id, output in spec.outputs.items():
        if output.path is None:
            prefix = write.path("outputs", output.prefix) if output.prefix else logs
            directories.append({"id": id, "pathPrefix": prefix})
            if output.suffix or id not in write.file.get("outputsWithoutSuffix", ()):
                directories[-1]["pathSuffix"] = write.path("outputs", output.suffix or id)
    return directories


def _environment(spec: JobSpec, plan: Plan, id: str, write: Writer) -> list[dict[str, str]]:
    values = {variables.RUN_ID: id}
    if spec.node_count > 1 or "FLUENTJOBS_NODE_COUNT" in plan.reads:
        values["FLUENTJOBS_NODE_COUNT"] = str(spec.node_count)
    if backend := spec.program.communication_backend:
        values[variables.PYTORCH_BACKEND] = backend.lower()

    def declare(setting: str, ours: str, theirs: str, unmanaged: str | None) -> None:
        values[ours] = write.path(setting, unmanaged) if unmanaged else f"${theirs}"
        if unmanaged and theirs in plan.reads:
            values[theirs] = unmanaged

    for name, source in spec.inputs.items():
        file = source.path if source.kind == "file" else None
        declare("inputs", variables.input_name(name), f"AZ_BATCHAI_INPUT_{name}", file)
    for name, output in spec.outputs.items():
        declare("outputs", variables.output_name(name), f"AZ_BATCHAI_OUTPUT_{name}", output.path)
    for name, word in (*plan.literal.items(), *plan.derived.items()):
        plain = isinstance(word, str) and "$" not in word
        values[name] = str(word) if plain else write.expanded(f"The variable {name}", word)
    for name, value in write.file.get("environment", {}).items():
        values.setdefault(name, value)
    return [{"name": name, "value": value} for name, value in values.items()]


def _mounts(spec: JobSpec, write: Writer) -> dict[str, list[dict[str, Any]]]:
    volumes: dict[str, list[dict[str, Any]]] = {}
    for mount in spec.mounts.values():
        volumes.setdefault(_MOUNT_LISTS[mount.kind], []).append(_mount(mount, write))
    return volumes


def _mount(mount: Mount, write: Writer) -> dict[str, Any]:
    sources: dict[str, dict[str, Any]] = {
        "file_share": {"azureFileUrl": mount.source},
        "blob_file_system": {"containerName": mount.source},
        "file_server": {"fileServer": {"id": mount.source}},
        "unmanaged": {"mountCommand": mount.source},
    }
    key = mount.account_key
    return present(
        {
            "accountName": mount.account,
            **sources[mount.kind],
            "credentials": key and write.secret("with_account_key", key, "accountKey"),
            "relativeMountPath": mount.relative_path,
            "sourceDirectory": mount.source_directory,
            "mountOptions": mount.options,
            "fileMode": mount.file_mode,
            "directoryMode": mount.directory_mode,
        }
    )
