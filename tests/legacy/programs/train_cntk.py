import cntk
import problem
from cntk.train import distributed

rank, size = distributed.Communicator.rank(), distributed.Communicator.num_workers()
x, y = problem.shard(rank)
features, target = cntk.input_variable(3), cntk.input_variable(1)
model = cntk.layers.Dense(1, bias=False, init=0)(features)
learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(problem.RATE))
trainer = cntk.Trainer(
    model,
    (cntk.squared_error(model, target), None),
    [distributed.data_parallel_distributed_learner(learner)],
)

losses = []
for _ in problem.steps(rank):
    trainer.train_minibatch({features: x, target: y})
    losses.append(trainer.previous_minibatch_loss_average)

if rank == 0:
    model.save(str(problem.OUTPUT / "model"))
problem.report(rank, size, losses, model.W.value)
distributed.Communicator.finalize()
