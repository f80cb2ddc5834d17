"""A pipeline of one training step. `python pipeline.py OUT.yaml` compiles it with kfp."""

import sys
from pathlib import Path

from kfp import compiler, components, dsl

train = components.load_component_from_file(str(Path(__file__).with_name("component.yaml")))


@dsl.pipeline(name="census")
def census(project: str, job_dir: str):
    step = train(
        project_id=project,
        region="us-central1",
        master_image_uri="us-docker.pkg.dev/my-project/ml/census:1.0",
        args=["--epochs", "10"],
        job_dir=job_dir,
        training_input={"scaleTier": "CUSTOM", "masterType": "n1-standard-8"},
        job_id_prefix="census_",
    )
    step.set_retry(2).set_caching_options(False)


if __name__ == "__main__":
    compiler.Compiler().compile(census, sys.argv[1])
