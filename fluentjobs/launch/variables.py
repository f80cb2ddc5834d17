"""The environment variables that tell a program about its job."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fluentjobs.model.arguments import Variable, Word, parts, path_word
from fluentjobs.model.shell_text import ShellText
from fluentjobs.model.spec import JobSpec
from fluentjobs.model.storage import FileOutput

RUN_ID = "FLUENTJOBS_RUN_ID"
PYTORCH_BACKEND = "FLUENTJOBS_PYTORCH_BACKEND"
NODE_VARIABLES = (
    "FLUENTJOBS_NODE_RANK",
    "FLUENTJOBS_NODE_COUNT",
    "FLUENTJOBS_MASTER_ADDR",
    "FLUENTJOBS_MASTER_PORT",
)
TORCH_VARIABLES = (
    "RANK",
    "LOCAL_RANK",
    "GROUP_RANK",
    "WORLD_SIZE",
    "LOCAL_WORLD_SIZE",
    "MASTER_ADDR",
    "MASTER_PORT",
)
TASK_TYPES = {"master": "chief", "worker": "worker", "parameter_server": "ps"}  # In TF_CONFIG.

# `${NAME:-default}` is left out: its writer has provided for an unset variable.
_EXPANSION = re.compile(r"(?<!\\)\$(?:([A-Za-z_]\w*)|\{(\w+)\})", re.ASCII)


def name_of(variable: Variable) -> str:
    """The environment variable that holds a reference's value."""
    if variable.kind == "env":
        return variable.name
    direction = "INPUT" if variable.kind == "input_path" else "OUTPUT"
    return f"FLUENTJOBS_{direction}_{variable.name.upper()}"


def input_name(id: str) -> str:
    return name_of(Variable("input_path", id))


def output_name(id: str) -> str:
    return name_of(Variable("output_path", id))


def referenced(word: Word | ShellText) -> list[Variable]:
    """The variables that a word reads on the node."""
    if isinstance(word, str):
        return []
    if isinstance(word, ShellText):
        return [Variable("env", bare or braced) for bare, braced in _EXPANSION.findall(word.text)]
    return [part for part in parts(word) if isinstance(part, Variable)]


def data_paths(spec: JobSpec) -> Iterator[str]:
    """Every path of the job's inputs and outputs."""
    for source in spec.inputs.values():
        yield source.path
    for output in spec.outputs.values():
        yield from filter(None, (output.path, output.prefix, output.suffix))


def result_word(output: FileOutput) -> Word | None:
    return path_word(output.path) if isinstance(output.path, str) else output.path


def expanding_words(spec: JobSpec) -> list[Word | ShellText]:
    """Every word of the job in which something expands on the node."""
    program = spec.program
    paths = (
        program.script,
        program.config_file,
        program.interpreter,
        program.main_jar,
        spec.job_dir,
        *program.main_class_jars,
        *program.jars,
        *program.python_files,
        *data_paths(spec),
    )
    words = (
        *(program.command or ()),
        *program.args,
        *(program.worker_args or ()),
        *(program.parameter_server_args or ()),
        *spec.extra_args,
        *spec.preparation,
        *spec.environment.values(),
        *[result_word(output) or "" for output in spec.file_outputs.values()],
        *[path_word(path) for path in paths if path and "$" in path],
    )
    return [word for word in words if not isinstance(word, str)]
