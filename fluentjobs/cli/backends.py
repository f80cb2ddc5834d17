"""The backend that a command's flags and target describe, and the runs that they name."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from fluentjobs.backends.lookup import _SCHEMES, get_run
from fluentjobs.cli.console import UsageError
from fluentjobs.cli.parser import BACKEND_ARGUMENTS, flag_of
from fluentjobs.errors import BackendError, DefinitionError, UnsupportedError
from fluentjobs.files import targets
from fluentjobs.model.checks import closest
from fluentjobs.runs.backend import Backend, Renderer
from fluentjobs.runs.run import Run

# Vertex AI's display names are not unique, and Kubernetes' names are so only within one kind.
_WHERE_IDS_REPEAT = ("Vertex", "Kubernetes")


def flags(options: Namespace) -> dict[str, Any]:
    """The backend's arguments that were given as flags."""
    return {name: getattr(options, name) for name in BACKEND_ARGUMENTS if name in options}


def is_chosen(options: Namespace) -> bool:
    named = (options.to, options.target, options.targets_file)
    return bool(flags(options)) or any(name is not None for name in named)


def renderer(options: Namespace, default: str = "local", **spare: object) -> Renderer[Any]:
    """Flags go before the target's values, and `spare` stands in for a required one."""
    if options.target is None and options.targets_file is not None:
        raise UsageError("--targets-file needs --target NAME.")
    target = None if options.target is None else targets.find(options.target, options.targets_file)
    name = target.backend if target else options.to or default
    kind, given = targets.KINDS[name], flags(options)
    for argument in given:
        if argument not in kind.arguments:
            others = [key for key, other in targets.KINDS.items() if argument in other.arguments]
            raise UsageError(
                f"{name} takes no {flag_of(argument)}. It goes with --to {' or '.join(others)}."
            )
    arguments = {key: value for key, value in spare.items() if key in kind.required}
    arguments |= target.arguments if target else {}
    try:
        arguments |= {key: _added(key, arguments.get(key), value) for key, value in given.items()}
        if missing := [flag_of(key) for key in kind.required if key not in arguments]:
            other = f"keys in {target.key} of {target.file}" if target else "a --target"
            raise UsageError(f"{name} needs {', '.join(missing)}. Give flags, or {other}.")
        return targets.make(name, arguments)
    except DefinitionError as error:
        refused, cause = targets.argument_of(error)
        if refused in given:
            raise UsageError(f"{flag_of(refused)}: {cause}") from None
        if target and (refused or not given):
            raise target.blamed(error) from None
        raise


def _added(argument: str, kept: Any, given: Any) -> object:
    """Slurm's repeated flags add to the target's lists, so that none of the site's is lost."""
    if argument == "setup":
        return [*(kept if isinstance(kept, list) else [kept] * (kept is not None)), *given]
    if argument in ("sbatch_options", "srun_options"):
        from fluentjobs.backends.slurm.options import parse

        words = [f"--{word.removeprefix('--')}" for word in given]
        return parse("Slurm", kept or ()) | parse(f"Slurm({argument}=)", words)
    return given


def runner(options: Namespace, default: str = "local", **spare: object) -> Backend[Any]:
    backend = renderer(options, default, **spare)
    if not isinstance(backend, Backend):
        raise UnsupportedError(
            f"{type(backend).__name__} is retired, and only renders jobs. `fluentjobs render` "
            "prints its payload, and `fluentjobs run FILE` runs the job on this machine."
        )
    return backend


def listed(options: Namespace) -> Iterator[Run | BackendError]:
    """The backend's runs. One damaged record must not hide the runs after it."""
    return _readable(_lister(options).list_runs())


def _lister(options: Namespace) -> Backend[Any]:
    return runner(options, compute="serverless")  # Azure ML finds its runs without a compute.


def find_run(text: str, options: Namespace) -> Run:
    text = text.strip()
    scheme, is_uri, _ = text.partition("://")
    if not is_uri:
        return _by_id(text, _lister(options))
    if scheme not in _SCHEMES:
        starts = ", ".join(f"{name}://" for name in _SCHEMES)
        raise UsageError(f"{text!r} is not a run's URI, which starts with {starts}.")
    if not is_chosen(options):
        return get_run(text)
    # The URI says where the run is, so flags need give only what it leaves out, as the endpoint.
    usual = import_module(f"fluentjobs.backends.{scheme}.backend").backend_for(text)
    named = options.to
    if options.target is not None:
        named = targets.find(options.target, options.targets_file).backend
    if named and named != scheme:
        raise UsageError(f"{text} is a run on {scheme}, not on {named}.")
    spare = {name: getattr(usual, name) for name in targets.KINDS[scheme].required}
    return get_run(text, runner(options, scheme, **spare))


def _readable(runs: Iterator[Run]) -> Iterator[Run | BackendError]:
    while True:
        try:
            yield next(runs)
        except StopIteration:
            return
        except BackendError as error:
            yield error


def _by_id(id: str, backend: Backend[Any]) -> Run:
    title = type(backend).__name__
    others, found = [], []
    for run in _readable(backend.list_runs()):
        if isinstance(run, BackendError):
            if run.run_id in (None, id):
                raise run
        elif run.id != id:
            others.append(run.id)
        elif title in _WHERE_IDS_REPEAT:
            found.append(run)
        else:
            return run
    if len(found) > 1:
        uris = ", ".join(run.uri for run in found)
        raise UsageError(f"{len(found)} runs have the id {id!r}. Give the URI of one: {uris}.")
    if not found:
        hint = closest(id, others) or " Give its URI, or name its backend with --to or --target."
        raise BackendError(f"{title} lists no run with the id {id!r}.{hint}")
    return found[0]
