import chainer
import chainermn
import problem

world = chainermn.create_communicator("naive")
x, y = problem.shard(world.rank)
model = chainer.links.Linear(3, 1, nobias=True)
optimizer = chainermn.create_multi_node_optimizer(chainer.optimizers.SGD(problem.RATE), world)
optimizer.setup(model)

losses = []
for _ in problem.steps(world.rank):
    model.cleargrads()
    loss = chainer.functions.mean_squared_error(model(x), y)
    loss.backward()
    optimizer.update()
    losses.append(loss.item())

if world.rank == 0:
    chainer.serializers.save_npz(str(problem.OUTPUT / "model"), model)
problem.report(world.rank, world.size, losses, model.W.array)
