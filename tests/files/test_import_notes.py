"""What other backends say of a loaded job: its file's own keys, once, and nothing of ours."""

import json

import pytest
from support import LOGS, write
from support.clouds import AZURE_ML, IMAGE, VERTEX

import fluentjobs as fj

AZURE = {"command": "echo ${{inputs.n}}", "inputs": {"n": 3}, "environment": {"image": IMAGE}}
BATCH_AI = {"nodeCount": 1, "customToolkitSettings": {"commandLine": "true"}}
CALL = {"imageUri": IMAGE, "command": ["true"]}
POOL = {"machineSpec": {"machineType": "n1-standard-4"}, "containerSpec": CALL}
ML_ENGINE = {"scaleTier": "STANDARD_1", "pythonModule": "trainer.task"}


def load(data):
    return fj.load(write("job.json", json.dumps(data)))


def notes(job):
    said = job.render(fj.Local()).notes
    return [note for note in said if note.startswith(("fj.load", "with_override"))]


@pytest.mark.parametrize(
    "data",
    [
        AZURE,
        {**BATCH_AI, "stdOutErrPathPrefix": "/logs"},
        {"workerPoolSpecs": [POOL]},
        {"trainingInput": ML_ENGINE},
    ],
)
def test_a_file_that_settings_hold_whole_gives_no_note(data):
    assert notes(load(data)) == []


@pytest.mark.parametrize(
    ("data", "service", "keys"),
    [
        (
            {
                **AZURE,
                "environment": "azureml:torch@latest",
                "outputs": {"bestModel": {"name": "resnet"}},
                "compute": "azureml:gpu",
                "experiment_name": "e",
                "resources": {"docker_args": ["--ipc=host"]},
                "services": {"shell": {"type": "ssh"}},
            },
            "azureml",
            "environment, outputs.bestModel.name, compute, experiment_name, "
            "resources.docker_args, services",
        ),
        (
            {**BATCH_AI, "stdOutErrPathPrefix": LOGS, "cluster": {"id": "/c"}},
            "batchai",
            "cluster",
        ),
        (
            {
                "workerPoolSpecs": {
                    **POOL,
                    "diskSpec": {"bootDiskType": "pd-ssd"},
                    "containerSpec": {**CALL, "args": ["--data=/gcs/b/d"]},
                },
                "serviceAccount": "a@p.iam.gserviceaccount.com",
            },
            "vertex",
            "workerPoolSpecs[0].diskSpec.bootDiskType, paths under /gcs, serviceAccount",
        ),
        ({"trainingInput": {**ML_ENGINE, "region": "us-east1"}}, "mlengine", "region"),
    ],
)
def test_one_note_lists_the_keys_that_only_the_files_service_reads(data, service, keys):
    assert notes(load(data)) == [
        f"fj.load: what only {service} reads in the job's file ({keys}) does not apply here."
    ]


@pytest.mark.parametrize(
    ("data", "backend"),
    [
        ({**AZURE, "services": {"s": {"type": "ssh"}}, "code": "azureml:c:1"}, AZURE_ML),
        (
            {
                "workerPoolSpecs": [POOL],
                "baseOutputDirectory": {"outputUriPrefix": "gs://b/out"},
                "network": "projects/1/global/networks/n",
            },
            VERTEX,
        ),
    ],
)
def test_its_own_service_notes_nothing_of_a_file_with_needed_and_other_keys(data, backend):
    job = load(data)
    assert [override.get("required", False) for override in job.to_dict()["overrides"]] == [
        False,
        True,
    ]
    assert not [note for note in job.render(backend).notes if "no setting changes" in note]


def test_a_refusal_names_the_key_and_the_way_out():
    job = load({"trainingInput": {**ML_ENGINE, "hyperparameters": {"goal": "MAXIMIZE"}}})
    with pytest.raises(fj.UnsupportedError) as caught:
        job.render(fj.Local())
    assert caught.value.obstacles == (
        "fj.load: the job depends on what only mlengine reads in the job's file (hyperparameters). "
        "Use mlengine, or drop it with with_override('mlengine', None).",
    )
    assert notes(job.with_override("mlengine", None)) == []


def test_an_override_added_to_a_loaded_job_is_noted_once_as_the_users_own():
    job = load(AZURE).with_override("azureml", {"properties": {"isArchived": True}})
    assert notes(job) == [
        "with_override: the override for azureml (properties.isArchived) does not apply here."
    ]
