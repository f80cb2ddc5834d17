"""Caffe2 has no launcher: its shards meet through files in a folder that all of them see."""

import os

import problem
from caffe2.python import core, workspace

rank, size = int(os.environ["FLUENTJOBS_NODE_RANK"]), int(os.environ["FLUENTJOBS_NODE_COUNT"])
x, y = problem.shard(rank)
workspace.FeedBlob("x", x)
workspace.FeedBlob("y", y)

start = core.Net("start")
start.ConstantFill([], "w", shape=[3, 1], value=0.0)
start.ConstantFill([], "one", shape=[1], value=1.0)
start.ConstantFill([], "rate", shape=[1], value=-2 * problem.RATE / size)
start.FileStoreHandlerCreate([], "store", path=os.environ["AZ_BATCHAI_SHARED_JOB_TEMP"])
start.CreateCommonWorld("store", "world", rank=rank, size=size, engine="GLOO", interface="lo")
workspace.RunNetOnce(start)

step = core.Net("step")
loss = step.SquaredL2Distance([step.MatMul(["x", "w"]), "y"]).AveragedLoss([], "loss")
gradient = step.AddGradientOperators([loss])["w"]
step.Allreduce(["world", gradient], gradient, engine="GLOO")
step.WeightedSum(["w", "one", gradient, "rate"], "w")
workspace.CreateNet(step)

losses = []
for _ in problem.steps(rank):
    workspace.RunNet(step)
    losses.append(workspace.FetchBlob("loss"))

if rank == 0:
    place = {"db": str(problem.OUTPUT / "model"), "db_type": "minidb", "absolute_path": True}
    workspace.RunOperatorOnce(core.CreateOperator("Save", ["w"], [], **place))
problem.report(rank, size, losses, workspace.FetchBlob("w"))
