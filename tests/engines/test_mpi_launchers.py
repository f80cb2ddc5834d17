"""A program under the other MPI's launcher. Open MPI is installed here, MPICH in the demo."""

import sys
from importlib.metadata import distributions

import pytest
from support import ROOT, need, script, texts, write

import fluentjobs as fj

MPICH = ROOT / ".venv-demo/bin"
SIZE = "from mpi4py import MPI; print(MPI.COMM_WORLD.size)"


@pytest.fixture(autouse=True)
def engines():
    need(list(distributions(name="openmpi")) and (MPICH / "mpiexec").exists(), "Open MPI or MPICH")


def job(count, code=SIZE, python=sys.executable):
    stage = fj.define("t").define_horovod().with_python_script_file(script(code))
    stage = stage.with_python_interpreter_path(python).with_process_count(count)
    return stage.attach().with_timeout(60)


def under_mpich(job):
    return job.run(fj.Local(mpi_launcher=MPICH / "mpiexec"), check=False)


def test_ranks_that_would_each_be_alone_fail():
    run = under_mpich(job(2))
    assert (run.status().state, texts(run)) == (fj.State.FAILED, [])


def test_ranks_may_be_alone_where_that_is_meant():
    assert texts(under_mpich(job(1))) == ["1"]
    assert texts(under_mpich(job(2).with_environment_variable("OMPI_MCA_bml", "r2"))) == ["1", "1"]


def test_a_rank_under_mpich_can_submit_a_job_for_open_mpi():
    write("inner.py", SIZE)
    code = """
    import fluentjobs as fj
    if os.environ["PMI_RANK"] == "0":
        stage = fj.define("inner").define_horovod().with_python_script_file("inner.py")
        run = stage.with_process_count(2).attach().submit()
        print(run.wait().state.name, *(line.text for line in run.logs()))
    """
    assert texts(under_mpich(job(2, code))) == ["SUCCEEDED 2 2"]
