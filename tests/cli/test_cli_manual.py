"""The manual's files and commands work as they are printed."""

import json
import re
import subprocess
import sys

from support import ROOT, python_job, write

import fluentjobs as fj


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_commands_run():
    python_job("print('training')").save("job.json")
    define = f'fluentjobs() {{ "{sys.executable}" -m fluentjobs "$@"; }}\n'
    out = subprocess.check_output(["sh", "-ec", define + block("cli.md", "sh")], text=True)
    assert out.count("[0] training\n") == 2
    assert "#SBATCH --partition=gpu\n" in out
    assert out.endswith("\tSUCCEEDED\n")


def test_the_targets_load():
    file = write("targets.toml", block("cli.md", "toml"))
    assert [type(fj.target(name, file)) for name in ("prod", "hpc")] == [fj.Vertex, fj.Slurm]


def test_the_saved_job_is_that_of_the_chain():
    names = {}
    exec(block("files.md", "python"), names)
    assert json.loads(block("files.md", "json")) == names["job"].to_dict()
