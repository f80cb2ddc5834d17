"""Wall time to submit 1,000 jobs to a loopback Vertex AI with 50 ms of latency and no rate limit.

The service is the tests' own, in another process.
"""

import multiprocessing
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path

from google.oauth2.credentials import Credentials

import fluentjobs as fj
from benchmarks.jobs import IMAGE, job


def serve(pipe: Connection) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.fake_google import Google

    with Google() as service:
        service.pause = lambda: time.sleep(0.05)
        pipe.send((service.url, service.token))
        pipe.recv()
        pipe.send(len(service.jobs))


def main() -> None:
    pipe, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=serve, args=[theirs], daemon=True).start()
    url, token = pipe.recv()
    vertex = fj.Vertex(
        project="proj", region="us-central1", credentials=Credentials(token), endpoint=url
    )
    base = job("gs://bucket/data", "gs://bucket/out").with_container_image(IMAGE)
    jobs = [base.with_extra_args("--seed", seed) for seed in range(1000)]
    start = time.perf_counter()
    fj.submit_all(jobs, vertex)
    together = time.perf_counter() - start
    for trial in jobs:
        trial.submit(vertex)
    looped = time.perf_counter() - start - together
    pipe.send("count")
    assert pipe.recv() == 2 * len(jobs)
    ratio = looped / together
    print(f"  submit_all {together:.1f} s, a loop {looped:.1f} s: {ratio:.1f} times as fast")
