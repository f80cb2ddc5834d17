"""Other tools' job files, unchanged, on real frameworks."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from support import need, script, shared, texts, write

import fluentjobs as fj

TORCH = """
import argparse, torch
from torch import distributed
parser = argparse.ArgumentParser()
for flag in ("--epochs", "--world-size", "--rank"):
    parser.add_argument(flag, type=int)
for flag in ("--dist-backend", "--dist-url"):
    parser.add_argument(flag)
args = parser.parse_args()
distributed.init_process_group(
    args.dist_backend, init_method=args.dist_url, world_size=args.world_size, rank=args.rank
)
total = torch.tensor([args.rank + 1])
distributed.all_reduce(total)
print(int(total))
distributed.destroy_process_group()
"""
TENSORFLOW = """
import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
flags = dict(word[2:].split("=") for word in sys.argv[1:])
cluster = {name: flags[f"{name}_hosts"].split(",") for name in ("ps", "worker")}
task = flags["job_name"], int(flags["task_index"])
server = tf.distribute.Server(tf.train.ClusterSpec(cluster), *task)
if task != ("worker", 0):
    server.join()
with tf.device("/job:ps/task:0"):
    weight = tf.Variable(20)
with tf.device("/job:worker/task:1"):
    doubled = weight * 2
with tf.Session(server.target) as session:
    session.run(weight.initializer)
    with open(flags["output_dir"] + "/result", "w") as file:
        print(session.run(doubled), file=file)
"""


def recipe(pattern):
    (file,) = shared("data/jobs/batchai").glob(pattern)
    return fj.load(file).with_mount_root("mounts").with_timeout("3m")


@pytest.mark.parametrize(
    ("pattern", "folder"),
    [("*Gloo-job.json", "scripts/pytorch"), ("*Gloo-job@*.json", "external/PyTorchSamples")],
)
def test_batch_ais_pytorch_recipe(pattern, folder):
    need(find_spec("torch"), "PyTorch")
    script(TORCH, f"mounts/{folder}/mnist_trainer.py")
    assert texts(recipe(pattern).run()) == ["3", "3"]


def test_batch_ais_tensorflow_recipe():
    need(find_spec("tensorflow"), "TensorFlow")
    script(TENSORFLOW, "mounts/external/tensorflow_samples/mnist_replica.py")
    write("mounts/external/mnist_dataset/images")
    job = recipe("*TensorFlow-GPU-Distributed-job@*.json")
    run = job.with_environment_variable("NO_GCE_CHECK", "true").run()
    assert Path(run.outputs["MODEL"], "result").read_text() == "40\n"


def test_an_azure_ml_pytorch_job():
    need(find_spec("torch"), "PyTorch")
    script(TORCH, "job/src/train.py")
    text = """
    code: src
    command: >-
      python train.py --dist-backend ${{inputs.backend}} --dist-url env://
      --rank $RANK --world-size $WORLD_SIZE
    inputs: {backend: gloo}
    environment: azureml:torch@latest
    distribution: {type: pytorch, process_count_per_instance: 1}
    resources: {instance_count: 2}
    limits: {timeout: 180}
    """
    assert texts(fj.load(write("job/job.yml", text)).run()) == ["3", "3"]
