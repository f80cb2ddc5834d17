import caffe
import problem

solver = caffe.SGDSolver("solver.prototxt")
net = solver.net

losses = []
for _ in problem.steps(0):
    solver.step(1)
    losses.append(net.blobs["loss"].data.item())

net.save(str(problem.OUTPUT / "model"))
problem.report(0, 1, losses, net.params["fit"][0].data)
