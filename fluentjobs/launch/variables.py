"""The environment variables that tell a program about its job."""

from __future__ import annotations

import re

from fluentjobs.model.arguments import Reference, Variable, Word, path_word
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
OF_TOOLKIT: dict[str, tuple[str, ...]] = {"pytorch": TORCH_VARIABLES, "tensorflow": ("TF_CONFIG",)}
TASK_TYPES = {"master": "chief", "worker": "worker", "parameter_server": "ps"}  # In TF_CONFIG.

# `${NAME:-default}` is left out: its writer has provided for an unset variable.
_EXPANSION = r"(?a)(?<!\\)\$(?:([A-Za-z_]\w*)|\{(\w+)\})"


def name_of(variable: Variable) -> str:
    """The environment variable that holds a reference's value."""
    kind, name, _, _ = variable
    if kind == "env":
        return name
    return input_name(name) if kind == "input_path" else output_name(name)


def input_name(id: str) -> str:
    return f"FLUENTJOBS_INPUT_{id.upper()}"


def output_name(id: str) -> str:
    return f"FLUENTJOBS_OUTPUT_{id.upper()}"


def referenced(word: Word | ShellText) -> list[Variable]:
    """The variables that a word reads on the node."""
    if isinstance(word, str):
        return []
    if isinstance(word, ShellText):
        found = re.findall(_EXPANSION, word.text)
        return [Variable("env", bare or braced) for bare, braced in found]
    return [part for part in word._parts if isinstance(part, Variable)]


def data_paths(spec: JobSpec) -> list[str]:
    """Every path of the job's inputs and outputs."""
    paths = []
    for source in spec.inputs.values():
        paths.append(source.path)
    for output in spec.outputs.values():
        for path in (output.path, output.prefix, output.suffix):
            if path:
                paths.append(path)
    return paths


def result_word(output: FileOutput) -> Word | None:
    return path_word(output.path) if isinstance(output.path, str) else output.path


def expanding_words(spec: JobSpec) -> list[Reference | ShellText]:
    """Every word of the job in which something expands on the node."""
    program, words = spec.program, spec.words()
    for output in spec.file_outputs.values():
        words.append(result_word(output) or "")
    paths = [program.script, program.config_file, program.interpreter, spec.job_dir]
    if program.toolkit == "spark":
        paths += [program.main_jar, *program.main_class_jars, *program.jars, *program.python_files]
    for path in paths + data_paths(spec):
        if path and "$" in path:
            words.append(path_word(path))
    return [word for word in words if not isinstance(word, str)]
