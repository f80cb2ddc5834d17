"""The peers' job, built from `fj.define` to JSON text for each backend, with nothing cached.

PyTorch on 2 nodes with 4 processes and 4 GPUs each, an image, a script with arguments, three
variables, an input, an output and a timeout. Each has what its peer's version has besides. As for
the peers, the client is made once.
"""

from collections.abc import Callable

import fluentjobs as fj

IMAGE = "registry.example/train:1.0"
VARIABLES = {"NCCL_DEBUG": "INFO", "SEED": "7", "RUN": "baseline"}
WORKSPACE = {"subscription_id": "sub", "resource_group": "rg", "workspace": "ws"}


def job(data: str, out: str | None, *args: "str | fj.Reference") -> "fj.Job":
    return (
        fj.define("resnet")
        .with_node_count(2)
        .define_pytorch()
        .with_python_script_file("train.py")
        .with_args("--epochs", "10", *args)
        .with_process_count_per_node(4)
        .attach()
        .with_environment_variables(VARIABLES)
        .with_input_directory("data", data)
        .with_output_directory("model", out)
        .with_timeout("1h")
    )


def batchai() -> Callable[[], str]:
    backend = fj.BatchAI(**WORKSPACE, experiment="exp", cluster="gpu")

    def build() -> str:  # GPUs follow from the cluster.
        container = job("/mnt/data", "/mnt/out").define_container_settings(IMAGE)
        whole = container.with_shm_size("16g").attach().with_std_out_err_path_prefix("/mnt/logs")
        return whole.render(backend).to_json()

    return build


def azureml() -> Callable[[], str]:
    backend = fj.AzureML(**WORKSPACE, compute="gpu")

    def build() -> str:  # GPUs follow from the compute target.
        paths = "--data", fj.input_path("data"), "--out", fj.output_path("model")
        container = job("azureml:data:1", None, *paths).define_container_settings(IMAGE)
        return container.with_shm_size("16g").attach().render(backend).to_json()

    return build


def vertex() -> Callable[[], str]:
    backend = fj.Vertex(project="proj", region="us-central1")

    def build() -> str:
        whole = job("gs://bucket/data", "gs://bucket/out", "--data", fj.input_path("data"))
        whole = whole.with_container_image(IMAGE).with_gpu(4, "V100")
        return whole.with_machine_type(google="n1-standard-16").render(backend).to_json()

    return build


def kubernetes() -> Callable[[], str]:
    backend = fj.Kubernetes(namespace="ml")

    def build() -> str:
        whole = job("pvc://data", "pvc://out").with_container_image(IMAGE).with_gpu(4)
        return whole.with_memory("16Gi").render(backend).to_json()

    return build
