import horovod.torch as hvd
import problem
import torch

hvd.init()
x, y = map(torch.from_numpy, problem.shard(hvd.rank()))
torch.manual_seed(hvd.rank())
model = torch.nn.Linear(3, 1, bias=False)
hvd.broadcast_parameters(model.state_dict(), root_rank=0)
optimizer = hvd.DistributedOptimizer(
    torch.optim.SGD(model.parameters(), problem.RATE), model.named_parameters()
)

losses = []
for _ in problem.steps(hvd.rank()):
    optimizer.zero_grad()
    loss = torch.nn.functional.mse_loss(model(x), y)
    loss.backward()
    optimizer.step()
    losses.append(loss.item())

if hvd.rank() == 0:
    torch.save(model.state_dict(), problem.OUTPUT / "model")
problem.report(hvd.rank(), hvd.size(), losses, model.weight.detach().numpy())
