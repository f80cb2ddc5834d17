"""Twelve common mistakes, and what stops each before anything is sent."""

import subprocess
import sys
import tempfile
from pathlib import Path

import fluentjobs as fj

PRELUDE = """\
import fluentjobs as fj
cluster = fj.Kubernetes(namespace="ml")
stage = fj.define("j").define_pytorch().with_python_script_file("train.py")
job = stage.attach().with_container_image("train:1.0")
"""
# Each is one expression. Where it is harmless, it says whether the payload is what was meant.
MISTAKES = {
    "no script": 'fj.define("j").define_pytorch().attach()',
    "no image": "stage.attach().render(cluster)",
    "no compute target": 'fj.AzureML(subscription_id="s", resource_group="g", workspace="w")',
    "two frameworks": "job.define_tensorflow()",
    "another framework's option": "stage.with_parameter_server_count(1)",
    "a typo in an option": "job.with_node_cont(2)",
    "a typo in a choice": 'stage.with_communication_backend("glo")',
    "no nodes": "job.with_node_count(0)",
    'memory "16 GB"': """'"memory": "16G"' in job.with_memory("16 GB").render(cluster).to_json()""",
    "a variable that is no text": """'"SEED", "value": "7"' in """
    'job.with_environment_variable("SEED", 7).render(cluster).to_json()',
    "a bad name": 'job.with_name("My Job!").render(cluster).body["metadata"]["name"] == "my-job"',
    "a shared template": """"nvidia" not in [job.with_gpu(1), job][1].render(cluster).to_json()""",
}


def outcomes() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "mistakes.py")
        program.write_text(PRELUDE + "\n".join(MISTAKES.values()))
        command = [sys.executable, "-m", "mypy", f"--cache-dir={folder}", str(program)]
        root = Path(fj.__file__).parents[1]
        report = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    found, names = {}, {}
    exec(PRELUDE, names)
    for line, (mistake, source) in enumerate(MISTAKES.items(), PRELUDE.count("\n") + 1):
        try:
            found[mistake] = "harmless" if eval(source, names) is True else "sent"
        except (fj.FluentJobsError, TypeError):
            is_static = f"mistakes.py:{line}: error" in report
            found[mistake] = "type checker" if is_static else "refused"
    return found


def main() -> None:
    for mistake, outcome in outcomes().items():
        print(f"  {mistake:<28}{outcome}")
