"""The commands and their flags. This loads no backend, so that `--help` is quick."""

from __future__ import annotations

import re
from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection
from functools import partial

from fluentjobs.files.targets import KINDS
from fluentjobs.model.checks import closest

COMPONENT = "cloud-ml-train"
CONVERSIONS = ("python", "fluentjobs")
# Arguments of which each flag gives one item.
REPEATED = {
    "sbatch_options": ("--sbatch-option", "NAME[=VALUE]"),
    "srun_options": ("--srun-option", "NAME[=VALUE]"),
    "setup": ("--setup", "LINE"),
}
BACKEND_ARGUMENTS = list({name: None for kind in KINDS.values() for name in kind.arguments})
FILE_KEYWORDS = ("name", "python_module", "package_uris", "image")  # Of `fj.load`.

_FILE = "a job file, - for standard input, or module.py:name for a job or pipeline in Python"
_RUN = "a run's URI, or its id on the backend of --to or --target"
_EXIT_CODES = (
    "Exit codes: 0 success; the job's own, or 1, if it failed; 2 refused, and nothing was started; "
    "75 the wait ran out; 124 the job timed out; 125 the backend could not do it; "
    "130 interrupted; 141 closed pipe; 143 cancelled."
)


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"fluentjobs {version('fluentjobs')}")
        parser.exit()


def flag_of(argument: str) -> str:
    return REPEATED[argument][0] if argument in REPEATED else f"--{argument.replace('_', '-')}"


def flags_for(message: str) -> list[str]:
    """The flags for the Python keywords that one of the library's messages advises."""
    keywords = "|".join([*BACKEND_ARGUMENTS, *FILE_KEYWORDS, "run_id", "reveal_secrets"])
    found = re.findall(rf"(?<=[ (])({keywords})=|with_(mount_root)\(", message)
    return list(dict.fromkeys(flag_of(keyword or setting) for keyword, setting in found))


def parse(argv: list[str]) -> Namespace:
    """Exits, as argparse does, after `--help` or a mistake."""
    top = _parser()
    if not argv:
        top.exit(2, top.format_help())
    options, unknown = top.parse_known_args(argv)
    if unknown:
        sub: ArgumentParser = options.parser
        flags = re.findall(r"--[a-z-]+", sub.format_help())
        hint = closest(unknown[0].partition("=")[0], flags) if unknown[0][:1] == "-" else ""
        sub.error(f"it does not take {unknown[0]!r}.{hint}")
    return options


def _parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="fluentjobs",
        description="Check, convert, run and follow training jobs.",
        epilog=_EXIT_CODES,
        allow_abbrev=False,
    )
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, module: str, subject: str, summary: str) -> ArgumentParser:
        sub = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=f"fluentjobs {name} {subject}[--to BACKEND | --target NAME] [options]",
            prog=f"fluentjobs {name}",
            allow_abbrev=False,
        )
        sub.set_defaults(parser=sub, handler=(module, "list_runs" if name == "list" else name))
        if module == "jobs":
            sub.add_argument("file", metavar="FILE", nargs="+" if "." in subject else 1, help=_FILE)
            _add_job_flags(sub)
        elif subject:
            sub.add_argument("run", metavar="RUN", nargs="+" if "." in subject else 1, help=_RUN)
        sub.add_argument("--json", action="store_true", help="print JSON, for tools")
        _add_backend_flags(sub, CONVERSIONS if name == "render" else ())
        return sub

    render = command(
        "render", "jobs", "FILE ", "print what a backend would be sent, or convert the job"
    )
    render.add_argument(
        "--for-cli", action="store_true", help="print what kubectl, gcloud, az or sbatch takes"
    )
    render.add_argument(
        "--reveal-secrets", action="store_true", help="print the secrets' values, not a mask"
    )
    command("check", "jobs", "FILE... ", "check jobs by themselves, or for a backend")
    run = command("run", "jobs", "FILE ", "submit a job, show its logs and wait for its end")
    run.add_argument("--timeout", metavar="DURATION", help="cancel the run after this, as in 1h30m")
    command("submit", "jobs", "FILE ", "start a job and print the run's URI")
    command("status", "runs", "RUN... ", "print where runs stand")
    logs = command("logs", "runs", "RUN ", "print a run's output")
    logs.add_argument("-f", "--follow", action="store_true", help="go on until the run has ended")
    logs.add_argument("--rank", type=_at_least(0), metavar="N", help="only this rank's lines")
    wait = command("wait", "runs", "RUN... ", "wait for runs to end")
    wait.add_argument(
        "--timeout", metavar="DURATION", help="give up after this, and leave the runs running"
    )
    command("cancel", "runs", "RUN... ", "stop runs")
    listing = command("list", "runs", "", "print a backend's runs")
    listing.add_argument("--limit", type=_at_least(1), metavar="N", help="at most this many")
    commands.add_parser(COMPONENT, help="Kubeflow's Cloud ML training component, on Vertex AI")
    return top


def _add_job_flags(sub: ArgumentParser) -> None:
    job = sub.add_argument_group("the job")
    job.add_argument("--run-id", metavar="ID", help="the run's id; the same job again adopts it")
    job.add_argument(
        "--param", action="append", default=[], metavar="NAME=VALUE", help="set a fj.param"
    )
    job.add_argument("--mount-root", metavar="PATH", help="where its Batch AI mounts lie now")
    silent = sub.add_argument_group("where another tool's job file is silent")
    silent.add_argument("--name", help="the job's name")
    silent.add_argument("--python-module", metavar="MODULE", help="the module to run")
    silent.add_argument(
        "--package-uris",
        action="extend",
        type=lambda text: text.split(","),
        metavar="URI[,URI...]",
        help="the packages that hold it",
    )
    silent.add_argument("--image", help="the container image")


def _add_backend_flags(sub: ArgumentParser, conversions: Collection[str]) -> None:
    group = sub.add_argument_group("the backend")
    which = group.add_mutually_exclusive_group()
    converts = "; or python for the chain, fluentjobs for a saved job" if conversions else ""
    which.add_argument(
        "--to",
        type=partial(_backend, [*KINDS, *conversions]),
        metavar="BACKEND",
        help=", ".join(KINDS).replace("local", "local (the default)") + converts,
    )
    which.add_argument("--target", metavar="NAME", help="a backend from the targets file")
    group.add_argument(
        "--targets-file", metavar="PATH", help="by default $FLUENTJOBS_TARGETS, or fluentjobs.toml"
    )
    for argument in BACKEND_ARGUMENTS:
        group.add_argument(
            flag_of(argument),
            dest=argument,
            default=SUPPRESS,
            action="append" if argument in REPEATED else "store",
            metavar=REPEATED[argument][1]
            if argument in REPEATED
            else argument.split("_")[-1].upper(),
            help="for " + ", ".join(name for name in KINDS if argument in KINDS[name].arguments),
        )


def _backend(names: list[str], text: str) -> str:
    if text.lower() not in names:
        hint = closest(text, names) or " For a named target, use --target."
        raise ArgumentTypeError(f"got {text!r}, but it must be one of {', '.join(names)}.{hint}")
    return text.lower()


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"got {text!r}, but it must be a whole number from {least}.")
        return int(text)

    return number
