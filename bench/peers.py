"""The peers' side of the benchmark. The Go program starts it and sends one JSON request a line.

{"workload": {...}} sets up and warms every peer that can do the job, and answers with their names.
{"peer": name, "steps": n} answers with the seconds that n steps took.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from torch import Tensor

Step = Callable[[int], object]


@dataclass
class Workload:
    kind: str
    widths: list[int]
    batch: int
    gibbs_steps: int
    persistent: bool
    mean_field: bool
    adam: bool
    dropout: bool
    epochs: int
    warm_up: int
    rows_file: str
    labels_file: str


class Blas:
    """Products as PyTorch does them by default."""

    @staticmethod
    def affine(x: Tensor, w: Tensor, bias: Tensor | None = None) -> Tensor:
        return x @ w if bias is None else torch.addmm(bias, x, w)

    def sigmoid(self, x: Tensor, w: Tensor, bias: Tensor) -> Tensor:
        return self.affine(x, w, bias).sigmoid_()

    def blend(self, into: Tensor, x: Tensor, w: Tensor, keep: float, scale: float) -> None:
        into.addmm_(x, w, beta=keep, alpha=scale)


class OneDnn(Blas):
    """Products by the op that torch.compile uses for inference. On AMD it is twice as fast as MKL."""

    @staticmethod
    def affine(x: Tensor, w: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, w.T, bias, then, [], "")

    def sigmoid(self, x: Tensor, w: Tensor, bias: Tensor) -> Tensor:
        return self.affine(x, w, bias, "sigmoid")

    def blend(self, into: Tensor, x: Tensor, w: Tensor, keep: float, scale: float) -> None:
        into.lerp_(self.affine(x, w * (scale / (1 - keep))), 1 - keep)


def batch_of(data: Tensor, step: int, size: int) -> Tensor:
    start = step * size % (len(data) - size + 1)
    return data[start : start + size]


def draw(p: Tensor) -> Tensor:
    return torch.rand_like(p).lt_(p)


class Rbm:
    """Contrastive divergence with momentum and decay, in place and without autograd."""

    def __init__(self, ops: Blas, job: Workload, data: Tensor, hidden: int) -> None:
        self.ops, self.job, self.data = ops, job, data
        self.w, self.b, self.c = torch.randn(data.shape[1], hidden) * 0.01, torch.zeros(data.shape[1]), torch.zeros(hidden)
        self.dw, self.db, self.dc = (torch.zeros_like(t) for t in (self.w, self.b, self.c))
        self.chains = torch.zeros(job.batch, hidden)

    def step(self, i: int) -> None:
        rate, momentum, decay, ops, job = 0.05, 0.9, 2e-4, self.ops, self.job
        vk = v0 = batch_of(self.data, i, job.batch)
        p0 = ops.sigmoid(v0, self.w, self.c)
        pk = self.chains if job.persistent else p0
        for _ in range(job.gibbs_steps):
            vk = ops.sigmoid(draw(pk), self.w.T, self.b)
            vk = vk if job.mean_field else draw(vk)
            pk = ops.sigmoid(vk, self.w, self.c)
        self.chains = pk
        ops.blend(self.dw, torch.cat((v0, vk)).T, torch.cat((p0, -pk)), momentum, rate / job.batch)
        self.w.add_(self.dw.add_(self.w, alpha=-rate * decay))
        self.b.add_(self.db.mul_(momentum).add_((v0 - vk).mean(0), alpha=rate))
        self.c.add_(self.dc.mul_(momentum).add_((p0 - pk).mean(0), alpha=rate))


class Mlp:
    """A sigmoid net with the backward pass written out, so that either product can serve."""

    def __init__(self, ops: Blas, job: Workload, data: Tensor, labels: Tensor) -> None:
        self.ops, self.job, self.data, self.labels = ops, job, data, labels
        widths = [data.shape[1], *job.widths, 10]
        self.weights = [torch.randn(m, n) * m**-0.5 for m, n in pairwise(widths)]
        self.biases = [torch.zeros(n) for n in widths[1:]]
        self.solver = solver_for(job, self.weights + self.biases)

    def predict(self, i: int) -> Tensor:
        x = batch_of(self.data, i, self.job.batch)
        for w, b in zip(self.weights[:-1], self.biases):
            x = self.ops.sigmoid(x, w, b)
        return self.ops.affine(x, self.weights[-1], self.biases[-1]).softmax(1)

    def dropped(self, x: Tensor, keep: float) -> Tensor:
        return torch.rand_like(x).lt_(keep).mul_(x).div_(keep) if self.job.dropout else x

    def step(self, i: int) -> None:
        size = self.job.batch
        inputs, means = [self.dropped(batch_of(self.data, i, size), 0.8)], []
        for w, b in zip(self.weights[:-1], self.biases):
            means.append(self.ops.sigmoid(inputs[-1], w, b))
            inputs.append(self.dropped(means[-1], 0.5))
        grad = self.ops.affine(inputs[-1], self.weights[-1], self.biases[-1]).softmax(1)
        grad[torch.arange(size), batch_of(self.labels, i, size)] -= 1
        grad /= size
        for w, b, x in zip(self.weights[::-1], self.biases[::-1], inputs[::-1]):
            w.grad, b.grad = self.ops.affine(x.T, grad), grad.sum(0)
            if means:  # x is the mean times its mask, so x·(1 − mean) is the slope through both
                grad = self.ops.affine(grad, w.T).mul_(x)
                grad.addcmul_(grad, means.pop(), value=-1)
        self.solver.step()


def solver_for(job: Workload, parameters: list[Tensor]) -> torch.optim.Optimizer:
    if job.adam:
        return torch.optim.Adam(parameters, fused=True)
    return torch.optim.SGD(parameters, 0.05, momentum=0.9, fused=True)


def autograd_mlp(job: Workload, data: Tensor, labels: Tensor) -> Step:
    parts: list[torch.nn.Module] = [torch.nn.Dropout(0.2)] if job.dropout else []
    for m, n in pairwise([data.shape[1], *job.widths]):
        parts += [torch.nn.Linear(m, n), torch.nn.Sigmoid()] + ([torch.nn.Dropout(0.5)] if job.dropout else [])
    net = torch.nn.Sequential(*parts, torch.nn.Linear(job.widths[-1], 10))
    solver = solver_for(job, list(net.parameters()))

    def step(i: int) -> None:
        solver.zero_grad()
        torch.nn.functional.cross_entropy(net(batch_of(data, i, job.batch)), batch_of(labels, i, job.batch)).backward()
        solver.step()

    return step


def whole_run(ops: Blas, job: Workload, data: Tensor, labels: Tensor) -> Step:
    steps = range(job.epochs * len(data) // job.batch)

    def run(_: int) -> None:
        net, rows = Mlp(ops, job, data, labels), data
        for layer, width in enumerate(job.widths):
            rbm = Rbm(ops, job, rows, width)
            for i in steps:
                rbm.step(i)
            net.weights[layer].copy_(rbm.w)
            net.biases[layer].copy_(rbm.c)
            if layer < len(job.widths) - 1:
                rows = ops.sigmoid(rows, rbm.w, rbm.c)
        for i in steps:
            net.step(i)

    return run


def sklearn_rbm(job: Workload, data: Tensor) -> Step:
    """scikit-learn's inner step, which is PCD-1 with no momentum, without its input checks."""
    rbm = BernoulliRBM(job.widths[0], learning_rate=0.05, batch_size=job.batch, random_state=0).fit(data[: job.batch].numpy())
    random = np.random.RandomState(0)
    return lambda i: rbm._fit(batch_of(data, i, job.batch).numpy(), random)


def peers(job: Workload) -> Iterator[tuple[str, Step]]:
    data, labels = torch.from_numpy(np.load(job.rows_file)), torch.from_numpy(np.load(job.labels_file)).long().flatten()
    for name, ops in {"torch": Blas(), "torch+oneDNN": OneDnn()}.items():
        match job.kind:
            case "rbm":
                yield name, Rbm(ops, job, data, job.widths[0]).step
            case "mlp":
                yield name, Mlp(ops, job, data, labels).step
            case "predict":
                yield name, Mlp(ops, job, data, labels).predict
            case "whole":
                yield name, whole_run(ops, job, data, labels)
    if job.kind == "mlp":
        yield "torch autograd", autograd_mlp(job, data, labels)
    if job.kind == "rbm" and job.persistent:
        yield "scikit-learn", sklearn_rbm(job, data)


def main() -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    ready: dict[str, tuple[Step, Iterator[int]]] = {}

    def seconds(peer: str, steps: int) -> float:
        step, counter = ready[peer]
        start = time.perf_counter()
        for _ in range(steps):
            step(next(counter))
        return time.perf_counter() - start

    for line in sys.stdin:
        request = json.loads(line)
        answer: object
        if "workload" in request:
            job = Workload(**request["workload"])
            ready = {name: (step, count()) for name, step in peers(job)}
            for name in ready:
                seconds(name, job.warm_up)
            answer = list(ready)
        else:
            answer = seconds(request["peer"], request["steps"])
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
