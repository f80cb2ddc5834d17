"""Trains on the real Horovod, Chainer, CNTK, Caffe and Caffe2, from scripts/install-legacy."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest
from support import AWKWARD, ROOT, need, script, texts, write

import fluentjobs as fj

PROGRAMS = Path(__file__).with_name("programs")
PLANE = pytest.approx([2, -3, 0.5], abs=0.05)
MPI_TOOLKITS = ["horovod", "chainer", "cntk"]


def tools(toolkit):
    environment = ROOT / f".venv-legacy-{toolkit}"
    need((environment / "ready").exists(), f"{environment.name}, from scripts/install-legacy,")
    return environment / "bin"


def complete(stage):
    return stage.attach().with_code(PROGRAMS).with_output_directory("out").with_timeout("90s")


def training(toolkit, nodes=1, count=None):
    stage = (
        getattr(fj.define(toolkit).with_node_count(nodes), f"define_{toolkit}")()
        .with_python_script_file(f"train_{toolkit}.py")
        .with_python_interpreter_path(tools(toolkit) / "python")
        .with_args(fj.output_path("out"), *AWKWARD)
    )
    return complete(stage.with_process_count(count) if count else stage)


def log(run, rank):
    return "\n".join(line.text for line in run.logs(rank=rank))


def check_trained(run, nodes):
    """`nodes` has the node of each rank."""
    out, size = Path(run.outputs["out"]), len(nodes)
    reports = [json.loads((out / f"rank-{rank}.json").read_text()) for rank in range(size)]
    for rank, report in enumerate(reports):
        assert (report["size"], report["node"], report["args"]) == (size, nodes[rank], AWKWARD)
        assert report["losses"][-1] < report["losses"][0] / 100
        assert report["weights"] == reports[0]["weights"] == PLANE
        assert f"rank {rank} of {size} is done" in texts(run, rank=rank)
    assert (out / "model").stat().st_size


@pytest.mark.parametrize("toolkit", [*MPI_TOOLKITS, "caffe", "caffe2"])
def test_one_process(toolkit):
    check_trained(training(toolkit).run(), nodes=[0])


@pytest.mark.parametrize("toolkit", MPI_TOOLKITS)
def test_two_ranks_on_one_node(toolkit):
    check_trained(training(toolkit, count=2).run(), nodes=[0, 0])


@pytest.mark.parametrize("toolkit", [*MPI_TOOLKITS, "caffe2"])
def test_two_nodes(toolkit):
    check_trained(training(toolkit, nodes=2).run(), nodes=[0, 1])


@pytest.mark.parametrize(("fault", "exit_code"), [("raise", 1), ("exit", 7), ("kill", 137)])
@pytest.mark.parametrize("toolkit", [*MPI_TOOLKITS, "caffe2"])
def test_a_failing_rank_ends_the_run_soon_and_is_named(toolkit, fault, exit_code):
    with pytest.raises(fj.JobFailedError) as caught:
        training(toolkit, nodes=2).with_environment_variable("FAULT", fault).run()
    status = caught.value.status
    assert (status.state, status.failed_rank, status.exit_code) == (fj.State.FAILED, 1, exit_code)
    moment = re.search(r"giving up at (\S+)", log(caught.value.run, rank=1))
    assert time.time() - float(moment[1]) < 15


def test_horovod_beside_mpi4py_blames_the_rank_that_raised():
    code = """
    from mpi4py import MPI
    import horovod.torch as hvd, torch
    hvd.init()
    hvd.allreduce(torch.ones(1))
    if MPI.COMM_WORLD.rank == 1:
        raise ValueError("bad batch")
    hvd.allreduce(torch.ones(1))
    """
    stage = fj.define("h").define_horovod().with_python_script_file(script(code))
    stage = stage.with_python_interpreter_path(tools("horovod") / "python").with_process_count(2)
    with pytest.raises(fj.JobFailedError, match=r"(?s)rank 1 exited with code 1.*bad batch"):
        stage.attach().with_timeout("90s").run()


def test_cntk_under_the_launcher_of_mpich_fails_rather_than_train_twice():
    backend = fj.Local(mpi_launcher=tools("horovod") / "mpiexec")
    run = training("cntk", count=2).run(backend, check=False)
    assert run.status().state is fj.State.FAILED
    assert not list(Path(run.outputs["out"]).iterdir())


def test_the_cntk_package_cannot_run_brain_script():
    job = fj.define("b").define_cntk().with_brain_script(write("net.cntk")).attach()
    with pytest.raises(fj.BackendError, match="BrainScript needs CNTK's own program"):
        job.with_environment_variable("PATH", tools("cntk")).submit()


def from_solver(*args, nodes=1):
    stage = fj.define("solver").with_node_count(nodes).define_caffe()
    return (
        complete(stage.with_config_file("solver.prototxt").with_args(*args))
        .with_environment_variable("PATH", fj.concat(tools("caffe"), ":", fj.env("PATH")))
        .with_job_preparation_command_line('ln -s "$FLUENTJOBS_OUTPUT_OUT" snapshots')
    )


def logged_losses(run, rank=0):
    return [float(loss) for loss in re.findall(r"Iteration \d+.*, loss = (\S+)", log(run, rank))]


def test_caffe_trains_from_a_solver_file_and_goes_on_from_its_weights():
    first = from_solver().run()
    losses = logged_losses(first)
    assert losses[-1] < losses[0] / 100

    awkward = Path("it's $HOME; größe *")
    shutil.copytree(first.outputs["out"], awkward)
    weights = fj.concat("--weights=", fj.input_path("last"), "/line_iter_60.caffemodel")
    second = from_solver(weights).with_input_directory("last", awkward).run()
    assert logged_losses(second)[0] < losses[0] / 100


def test_caffe_says_why_it_aborted():
    with pytest.raises(fj.JobFailedError, match=r"(?s)rank 0 .*SIGABRT.*absent\.caffemodel"):
        from_solver("--weights=absent.caffemodel").run()


def test_caffe_on_two_nodes_trains_twice_as_its_note_says():
    job = from_solver(nodes=2)
    backend = fj.Local(mpi_launcher=tools("horovod") / "mpiexec")
    assert any("unrelated trainings" in note for note in job.render(backend).notes)
    run = job.run(backend)
    for rank in range(2):
        losses = logged_losses(run, rank)
        assert losses[-1] < losses[0] / 100
