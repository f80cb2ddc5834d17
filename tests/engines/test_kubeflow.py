"""The example's component: kfp compiles it, and its command runs against the loopback service."""

import json
import os
import re
import signal
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from support import ROOT, need, shared, until, write

KFP = ROOT / ".venv-kfp/bin"
EXAMPLE = ROOT / "examples/kubeflow"
# The real one would look for a metadata server.
LOGIN = """
import google.auth
from google.oauth2.credentials import Credentials
google.auth.default = lambda scopes: (Credentials("token-0"), None)
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    need((KFP / "fluentjobs").exists(), ".venv-kfp")
    file = tmp_path_factory.mktemp("kfp") / "pipeline.yaml"
    subprocess.run([KFP / "python", EXAMPLE / "pipeline.py", file], check=True)
    return yaml.safe_load(file.read_text())


@pytest.fixture
def google():
    need(find_spec("google") and find_spec("google.oauth2"), "google-auth")
    from support.fake_google import Google

    with Google() as server:
        yield server


@pytest.fixture
def start(compiled, google):
    """Starts an attempt of the compiled step, with its placeholders filled in as Kubeflow does."""
    (component,) = compiled["components"].values()
    (task,) = compiled["root"]["dag"]["tasks"].values()
    (executor,) = compiled["deploymentSpec"]["executors"].values()
    declared = component["inputDefinitions"]["parameters"]
    values = {name: spec.get("defaultValue") for name, spec in declared.items()}
    for name, source in task["inputs"]["parameters"].items():
        values[name] = source.get("runtimeValue", {}).get("constant")
    values.update(project_id="proj", job_dir="gs://b/job", wait_interval=0.05)

    def fill(match):
        name = re.sub(r".*\['(\w+)'\].*", r"\1", match[1])
        if match[1].startswith("inputs"):
            return values[name] if isinstance(values[name], str) else json.dumps(values[name])
        return f"outputs/{name}" if match[1].startswith("outputs") else f"the {name}"

    words = executor["container"]["command"] + executor["container"]["args"]
    argv = [re.sub(r"\{\{\$\.(.*?)\}\}", fill, word) for word in words]
    login = write("login/sitecustomize.py", LOGIN).parent.absolute()
    environment = {"PATH": f"{KFP}:{os.defpath}", "PYTHONPATH": str(login)}
    started = []

    def attempt():
        polls = len(google.made("GET .*Jobs/"))
        started.append(subprocess.Popen([*argv, "--endpoint", google.url], env=environment))
        until(lambda: len(google.made("GET .*Jobs/")) > polls + 1)
        return started[-1]

    yield attempt
    for process in started:
        process.kill()
        process.wait()


def test_it_has_the_originals_inputs_outputs_and_flags():
    (seed,) = shared("seeds").glob("000*")
    files = [yaml.safe_load(file.read_text()) for file in (seed, EXAMPLE / "component.yaml")]
    for side in ("inputs", "outputs"):
        theirs, ours = ([entry["name"] for entry in file[side]] for file in files)
        assert ours == theirs
    theirs, ours = (
        {word for word in file["implementation"]["container"]["args"] if str(word)[:2] == "--"}
        for file in files
    )
    assert ours == theirs | {"--step_id"}


def test_a_retry_adopts_the_job_and_writes_the_outputs(google, start):
    lost = start()
    lost.kill()
    lost.wait()
    Path("outputs/job_id").unlink()
    retry = start()
    job = google.end("SUCCEEDED")
    assert retry.wait(30) == 0
    assert len(google.made("POST .*Jobs$")) == 1
    (pool,) = job["jobSpec"]["workerPoolSpecs"]
    assert pool["machineSpec"] == {"machineType": "n1-standard-8"}
    assert pool["containerSpec"]["args"] == ["--epochs", "10", "--job-dir", "gs://b/job"]
    assert re.fullmatch("census_[0-9a-f]{16}", job["displayName"])
    assert Path("outputs/job_id").read_text() == job["displayName"]
    assert Path("outputs/job_dir").read_text() == "gs://b/job"
    shown = json.loads(Path("outputs/mlpipeline_ui_metadata").read_text())["outputs"]
    assert [each["type"] for each in shown] == ["markdown", "markdown", "tensorboard"]


def test_stopping_the_step_cancels_the_job(google, start):
    process = start()
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 143
    assert [job["state"] for job in google.jobs.values()] == ["JOB_STATE_CANCELLED"]
