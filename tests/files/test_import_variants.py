"""Files as repositories hold them: templates that were never filled in, and earlier spellings."""

import json
from pathlib import Path

import pytest
from support import BATCH_AI, LOGS, texts, write
from support.clouds import AZURE_ML, IMAGE, VERTEX
from support.oracles import checked, read_yaml

import fluentjobs as fj

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

AZURE = {"command": "true", "environment": {"image": IMAGE}}
MACHINE = {"machineType": "n1-standard-4"}
ASSET = "/subscriptions/s/resourceGroups/g/providers/P/workspaces/w/data/d/versions/2"


def load(data, **keywords):
    return fj.load(write("job.json", json.dumps(data)), **keywords)


def batch_ai(**fields):
    program = {"customToolkitSettings": {"commandLine": "true"}}
    return {"nodeCount": 1, "stdOutErrPathPrefix": LOGS, **program, **fields}


WITH_IMAGE = {
    BATCH_AI: lambda image: batch_ai(containerSettings={"imageSourceRegistry": {"image": image}}),
    VERTEX: lambda image: {
        "workerPoolSpecs": [{"machineSpec": MACHINE, "containerSpec": {"imageUri": image}}]
    },
    AZURE_ML: lambda image: {**AZURE, "environment": {"image": image}},
}


@pytest.mark.parametrize("backend", WITH_IMAGE, ids=lambda backend: type(backend).__name__)
@pytest.mark.parametrize("placeholder", ["${IMAGE}", "<your image>", "__IMAGE_URI__"])
def test_the_image_keyword_fills_in_a_placeholder(backend, placeholder):
    file = WITH_IMAGE[backend]
    assert load(file(placeholder), image=IMAGE) == load(file(IMAGE))
    with pytest.warns(UserWarning, match="is a placeholder.*image="):
        job = load(file(placeholder))
    if backend is not AZURE_ML:  # There an image would be registered as an environment.
        assert placeholder in job.render(backend).to_json()
    assert placeholder not in job.with_container_image(IMAGE).render(backend).to_json()


def test_the_packages_keyword_fills_in_placeholders_only():
    def packages(written):
        training = {"pythonModule": "a.task", "packageUris": [written]}
        return load({"trainingInput": training}, package_uris=["gs://b/new.tgz"]).to_dict()

    assert packages("$PACKAGE")["package_uris"] == ["gs://b/new.tgz"]
    assert packages("gs://b/old.tgz")["package_uris"] == ["gs://b/old.tgz"]


def test_a_placeholder_that_cannot_stand_is_called_one():
    with pytest.raises(fj.JobFileError, match=r"runtimeVersion: .* placeholder, fill it in"):
        load({"trainingInput": {"runtimeVersion": "${VERSION}"}})


def test_a_placeholder_for_an_accelerator_goes_back_to_vertex_only():
    machine = {**MACHINE, "acceleratorType": "$GPU", "acceleratorCount": 1}
    pool = {"machineSpec": machine, "containerSpec": {"imageUri": IMAGE, "command": ["true"]}}
    with pytest.warns(UserWarning, match=r"acceleratorType: \$GPU is a placeholder"):
        job = load({"workerPoolSpecs": [pool]})
    assert job.render(VERTEX).body["jobSpec"]["workerPoolSpecs"][0]["machineSpec"] == machine
    with pytest.raises(fj.UnsupportedError, match="acceleratorType"):
        job.render(AZURE_ML)


@pytest.mark.parametrize("account", ["<YOUR_ACCOUNT>", "<storage account name>", "${ACCOUNT}"])
def test_any_placeholder_for_a_storage_account_or_key_is_azs(account):
    def file(name, key):
        share = {"azureFileUrl": f"https://{name}.file.core.windows.net/s"}
        blob = {"accountName": name, "containerName": "data", "credentials": {"accountKey": key}}
        volumes = {
            "azureFileShares": [{**share, "relativeMountPath": "s"}],
            "azureBlobFileSystems": [{**blob, "relativeMountPath": "d"}],
        }
        return batch_ai(mountVolumes=volumes)

    with pytest.warns(UserWarning, match="is read as <AZURE_BATCHAI_STORAGE_ACCOUNT>"):
        job = load(file(account, "<your key>"))
    assert job == load(file("<AZURE_BATCHAI_STORAGE_ACCOUNT>", "<AZURE_BATCHAI_STORAGE_KEY>"))


def test_a_vertex_config_may_leave_its_pool_to_the_keywords():
    output = {"outputUriPrefix": "gs://b/out"}
    spec = load({"baseOutputDirectory": output}, image=IMAGE).render(VERTEX).body["jobSpec"]
    assert spec["baseOutputDirectory"] == output
    assert [pool["containerSpec"]["imageUri"] for pool in spec["workerPoolSpecs"]] == [IMAGE]


def test_the_keys_of_azs_preview_give_the_job_that_todays_do():
    then = {
        "command": "cat {inputs.a} ${{inputs.b}}/b.txt",
        "code": {"local_path": "src"},
        "compute": {"target": "azureml:gpu", "instance_count": 2},
        "environment": {"path": ".", "docker": {"image": IMAGE}},
        "distribution": {"type": "torch.distributed"},
        "inputs": {
            "a": {"file": "file:./data/a.txt", "mode": "download"},
            "b": {"data": {"local_path": "data"}, "mode": "mount"},
        },
    }
    now = {
        "command": "cat ${{inputs.a}} ${{inputs.b}}/b.txt",
        "code": "src",
        "compute": "azureml:gpu",
        "resources": {"instance_count": 2},
        "environment": {"image": IMAGE},
        "distribution": {"type": "pytorch"},
        "inputs": {
            "a": {"type": "uri_file", "path": "data/a.txt", "mode": "download"},
            "b": {"path": "data", "mode": "ro_mount"},
        },
    }
    with pytest.warns(UserWarning, match="code, compute, environment, inputs: .* preview"):
        assert load(then) == load(now)


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"code": {"local_pth": "src"}}, "code.local_pth"),
        ({"inputs": {"a": {"path": "x", "file": "y"}}}, "inputs.a.file"),
        ({"environment": {"image": IMAGE, "docker": {"image": "b"}}}, "environment.docker"),
        ({"compute": {"instance_count": 2}, "resources": {"instance_count": 3}}, "compute"),
    ],
)
def test_a_preview_key_beside_its_successor_or_misspelt_is_a_fault(fields, key):
    with pytest.raises(fj.JobFileError) as caught:
        load({**AZURE, **fields})
    assert caught.value.key == key


def test_a_resource_id_is_not_taken_for_a_local_path():
    payload = load({**AZURE, "inputs": {"d": {"path": ASSET}}}).render(AZURE_ML)
    assert payload.body["properties"]["inputs"]["d"]["uri"] == ASSET
    assert payload.notes == ()


def test_what_an_earlier_api_wrote_into_its_reply_is_passed_over():
    request = {"jobType": "Command", "command": "true", "environmentId": "azureml:e:1"}
    reply = {**request, "provisioningState": "Succeeded", "output": {"path": "ExperimentRun/x"}}
    assert load({"properties": reply}) == load({"properties": request})


def test_a_launcher_that_runs_several_times_a_node_goes_back_to_azure_only():
    write("torchrun", "#!/bin/sh\necho launched\n").chmod(0o755)
    distribution = {"type": "pytorch", "process_count_per_instance": 4}
    with pytest.warns(UserWarning, match="process_count_per_instance: the command is a launcher"):
        job = load({**AZURE, "command": f"{Path.cwd()}/torchrun", "distribution": distribution})
    sent = job.render(AZURE_ML).body["properties"]["distribution"]
    assert sent == {"distributionType": "PyTorch", "processCountPerInstance": 4}
    with pytest.raises(fj.UnsupportedError, match=r"\(distribution.process_count_per_instance\)"):
        job.run()
    assert texts(job.with_override("azureml", None).run()) == ["launched"]


def test_mpirun_in_an_mpi_job_goes_back_to_azure_only():
    fields = {
        "command": "mpirun -n 4 python train.py",
        "distribution": {"type": "mpi", "process_count_per_instance": 1},
        "resources": {"instance_count": 2},
    }
    with pytest.warns(UserWarning, match="command: it starts an MPI launcher"):
        job = load({**AZURE, **fields})
    payload = checked(job, AZURE_ML)
    (written,) = read_yaml(payload.for_cli())
    assert {key: written[key] for key in fields} == fields
    (note,) = payload.notes
    assert "no setting changes properties.resources.instanceCount" in note
    with pytest.raises(fj.UnsupportedError, match=r"\(distribution\)"):
        job.run()


@pytest.mark.parametrize("priority", ["low", "medium", "high"])
def test_a_priority_goes_back_into_azs_file(priority):
    payload = load({**AZURE, "queue_settings": {"priority": priority}}).render(AZURE_ML)
    assert read_yaml(payload.for_cli())[0]["queue_settings"] == {"priority": priority}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_yaml_in_utf_16_is_read_and_explained_as_in_utf_8(encoding):
    file = Path("job.yml")
    file.write_text(f"command: 'true'\nenvironment:\n  image: {IMAGE}\n", encoding)
    assert fj.load(file) == load(AZURE)
    file.write_text("command: 'true'\nenvironment:\n\timage: a\n", encoding)
    with pytest.raises(fj.JobFileError, match="indented with a tab"):
        fj.load(file)
