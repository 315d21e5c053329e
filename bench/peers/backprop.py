"""Classifiers and autoencoders, by hand and by autograd."""

from itertools import pairwise

import torch
from job import Job, Step
from ops import Blas
from rbm import Rbm
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

CLASSES, KEPT_INPUTS, KEPT_UNITS = 10, 0.8, 0.5


def architecture(job: Job) -> tuple[list[int], list[str]]:
    """The width of every layer, and the activation of each hidden one."""
    widths, activations = [job.rows.shape[1], *job.widths], ["sigmoid"] * len(job.widths)
    if job.kind == "autoencoder":
        return widths + widths[-2::-1], [*activations[1:], "none", *activations[1:]]
    return [*widths, CLASSES], activations


def solver_for(job: Job, parameters: list[Tensor]) -> torch.optim.Optimizer:
    if job.adam:
        return torch.optim.Adam(parameters, fused=True)
    return torch.optim.SGD(parameters, job.rate, momentum=0.9, fused=True)


class Net:
    """The backward pass is written out, so that either product can serve."""

    def __init__(self, ops: Blas, job: Job) -> None:
        self.ops, self.job = ops, job
        widths, self.activations = architecture(job)
        self.weights = [torch.randn(m, n) * m**-0.5 for m, n in pairwise(widths)]
        self.biases = [torch.zeros(n) for n in widths[1:]]
        self.solver = solver_for(job, self.weights + self.biases)

    def dropped(self, x: Tensor, keep: float) -> Tensor:
        return torch.rand_like(x).lt_(keep).mul_(x).div_(keep) if self.job.dropout else x

    def output_gradient(self, top: Tensor, i: int) -> Tensor:
        job, w, b = self.job, self.weights[-1], self.biases[-1]
        if job.kind == "autoencoder":
            return self.ops.affine(top, w, b, "sigmoid").sub_(job.batch_of(job.rows, i)).div_(job.batch)
        p = self.ops.affine(top, w, b).softmax(1)
        return p.scatter_(1, job.batch_of(job.labels, i)[:, None], -1, reduce="add").div_(job.batch)

    def step(self, i: int) -> None:
        inputs, means = [self.dropped(self.job.batch_of(self.job.rows, i), KEPT_INPUTS)], []
        for w, b, activation in zip(self.weights, self.biases, self.activations):
            means.append(self.ops.affine(inputs[-1], w, b, activation))
            inputs.append(self.dropped(means[-1], KEPT_UNITS))
        grad = self.output_gradient(inputs[-1], i)
        for layer in reversed(range(len(inputs))):
            w, b, x = self.weights[layer], self.biases[layer], inputs[layer]
            w.grad, b.grad = self.ops.affine(x.T, grad), grad.sum(0)
            if layer > 0:
                grad = self.ops.affine(grad, w.T)
                if self.activations[layer - 1] == "sigmoid":
                    grad = self.through_sigmoid_(grad, x, means[layer - 1])
        self.solver.step()

    def through_sigmoid_(self, grad: Tensor, x: Tensor, mean: Tensor) -> Tensor:
        if self.job.dropout:  # x is the mean times its mask, so x·(1 − mean) is the slope through both
            return grad.mul_(x).addcmul_(grad, mean, value=-1)
        return torch.ops.aten.sigmoid_backward.grad_input(grad, mean, grad_input=grad)


@torch.inference_mode(False)
def autograd_net(job: Job) -> Step:
    """PyTorch as people write it."""
    widths, activations = architecture(job)
    net = torch.nn.Sequential(*[torch.nn.Dropout(1 - KEPT_INPUTS)] if job.dropout else [])
    for (m, n), activation in zip(pairwise(widths), [*activations, "none"]):
        net.append(torch.nn.Linear(m, n))
        if activation == "sigmoid":
            net.extend([torch.nn.Sigmoid(), torch.nn.Dropout(1 - KEPT_UNITS)] if job.dropout else [torch.nn.Sigmoid()])
    solver = solver_for(job, list(net.parameters()))

    @torch.inference_mode(False)
    def step(i: int) -> None:
        solver.zero_grad()
        x = job.batch_of(job.rows, i)
        if job.kind == "autoencoder":
            loss = binary_cross_entropy_with_logits(net(x), x, reduction="sum") / job.batch
        else:
            loss = cross_entropy(net(x), job.batch_of(job.labels, i))
        loss.backward()
        solver.step()

    return step


def whole_run(ops: Blas, job: Job) -> Step:
    steps = range(job.epochs * len(job.rows) // job.batch)

    def run(_: int) -> Net:
        net, rows = Net(ops, job), job.rows
        for layer, width in enumerate(job.widths):
            rbm = Rbm(ops, job, rows, width)
            for i in steps:
                rbm.step(i)
            net.weights[layer].copy_(rbm.w.value)
            net.biases[layer].copy_(rbm.c.value)
            if layer < len(job.widths) - 1:
                rows = rbm.up(rows)
        for i in steps:
            net.step(i)
        return net

    return run
