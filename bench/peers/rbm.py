"""Contrastive divergence, in place and without autograd."""

from dataclasses import dataclass

import numpy as np
import torch
from job import Job, Step
from ops import MEANS, Blas, OneDnn, draw, draw_rectified
from sklearn.neural_network import BernoulliRBM
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass
class Momentum:
    """A parameter that follows its statistic."""

    value: Tensor
    rate: float
    momentum: float = 0.9
    decay: float = 0

    def __post_init__(self) -> None:
        self.velocity = torch.zeros_like(self.value)

    def follow_product(self, ops: Blas, x: Tensor, y: Tensor, rows: int) -> None:
        if isinstance(ops, OneDnn):
            self.follow_sum(ops.affine(x, y), rows)
        else:  # BLAS can add its product into the velocity
            self.velocity.addmm_(x, y, beta=self.momentum, alpha=self.rate / rows)
            self.move()

    def move(self) -> None:
        if self.decay:
            self.velocity.add_(self.value, alpha=-self.rate * self.decay)
        self.value.add_(self.velocity)

    def follow_mean(self, x: Tensor) -> None:
        self.follow_sum(x.sum(0), len(x))

    def follow_sum(self, statistic: Tensor, rows: int) -> None:
        """The one pass of SGD(fused=True), without the optimizer's bookkeeping."""
        torch._fused_sgd_(
            [self.value], [statistic], [self.velocity], lr=self.rate / rows, weight_decay=self.decay * rows,
            momentum=self.momentum, dampening=0, nesterov=False, maximize=True, is_first_step=False,
        )


class Rbm:
    """CD-k or persistent CD, with momentum and decay. Gaussian visible units have σ = 1, and are left as means."""

    def __init__(self, ops: Blas, job: Job, data: Tensor, hidden: int) -> None:
        self.ops, self.job, self.data = ops, job, data
        self.w = Momentum(torch.randn(data.shape[1], hidden) * 0.01, job.rate, decay=2e-4)
        means = data[:4096].mean(0)
        self.b = Momentum(means.logit(0.001) if job.visible == "bernoulli" else means, job.rate)
        self.c = Momentum(torch.zeros(hidden), job.rate)
        self.chains = torch.zeros(job.batch, hidden)

    def up(self, v: Tensor) -> Tensor:
        """The probabilities of Bernoulli units; the inputs of rectified ones, which their draws need."""
        return self.ops.affine(v, self.w.value, self.c.value, "none" if self.job.hidden == "relu" else "sigmoid")

    def down(self, h: Tensor) -> Tensor:
        v = self.ops.affine(h, self.w.value.T, self.b.value, MEANS[self.job.visible])
        return v if self.job.mean_field else draw(v)

    def step(self, i: int) -> None:
        job, rectified = self.job, self.job.hidden == "relu"
        vk = v0 = job.batch_of(self.data, i)
        p0 = self.up(v0)
        pk = self.chains if job.persistent else p0
        for _ in range(job.gibbs_steps):
            vk = self.down(draw_rectified(pk) if rectified else draw(pk))
            pk = self.up(vk)
        self.chains = pk
        if rectified:
            p0, pk = p0.relu_(), pk.relu_()
        self.w.follow_product(self.ops, torch.cat((v0, vk)).T, torch.cat((p0, -pk)), job.batch)
        self.b.follow_mean(v0 - vk)
        self.c.follow_mean(p0 - pk)


def compressed(x: Tensor) -> Tensor:
    """x.to_sparse_csr(), but NumPy finds the entries ten times as fast."""
    places = torch.from_numpy(np.flatnonzero(x.bool().numpy()))
    starts = torch.searchsorted(places, torch.arange(len(x) + 1) * x.shape[1])
    return torch.sparse_csr_tensor(starts, places % x.shape[1], x.flatten()[places], x.shape)


class SparseRbm(Rbm):
    """CD-1 on compressed visible units. The data is compressed in advance."""

    def __init__(self, job: Job) -> None:
        super().__init__(OneDnn(), job, job.rows, job.widths[0])
        self.batches = [(compressed(v), compressed(v.T.contiguous()), v.sum(0)) for v in job.rows.split(job.batch) if len(v) == job.batch]

    def up(self, v: Tensor) -> Tensor:
        starts, columns, values = v.crow_indices(), v.col_indices(), v.values()
        sums = embedding_bag(columns, self.w.value, starts, mode="sum", per_sample_weights=values, include_last_offset=True)
        return sums.add_(self.c.value).sigmoid_()

    def step(self, i: int) -> None:
        v0, v0_transposed, v0_sums = self.batches[i % len(self.batches)]
        p0 = self.up(v0)
        dense = self.down(draw(p0))
        vk, w, rows = compressed(dense), self.w, self.job.batch
        pk = self.up(vk)
        w.velocity.addmm_(v0_transposed, p0, beta=w.momentum, alpha=w.rate / rows).addmm_(vk.t().to_sparse_csr(), pk, alpha=-w.rate / rows)
        w.move()
        self.b.follow_sum(v0_sums - dense.sum(0), rows)
        self.c.follow_mean(p0 - pk)


def top_rbm(ops: Blas, job: Job) -> Step:
    """The last RBM of a stack, on data that was passed up in advance."""
    rows = job.rows
    for width in job.widths[:-1]:
        rows = Rbm(ops, job, rows, width).up(rows)
    return Rbm(ops, job, rows, job.widths[-1]).step


def sklearn_rbm(job: Job) -> Step:
    """scikit-learn's inner step, which is PCD-1 with no momentum, without its input checks."""
    rbm = BernoulliRBM(job.widths[0], learning_rate=job.rate, batch_size=job.batch, random_state=0).fit(job.rows[: job.batch].numpy())
    random = np.random.RandomState(0)
    return lambda i: rbm._fit(job.batch_of(job.rows, i).numpy(), random)
