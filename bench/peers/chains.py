"""Markov chains in our trained stack: samples, completion and annealed importance sampling."""

import math

import numpy as np
import torch
from job import Job, Step
from ops import Blas, draw, draw_joint_
from torch import Tensor
from torch.nn.functional import softplus


def sample(ops: Blas, job: Job) -> Step:
    *below, (w, b, c) = job.saved("stack", "weights", "visible_bias", "hidden_bias")
    up, down = ops.frozen(w, c, job.batch, "sigmoid"), ops.frozen(w.T, b, job.batch)
    descent = [ops.frozen(w.T, b, job.batch, "sigmoid") for w, b, _ in reversed(below)]
    inputs = job.widths[-2]
    classes = len(b) - inputs

    def run(_: int) -> Tensor:
        h = torch.zeros(job.batch, len(c))
        for _ in range(job.gibbs_steps):
            h = draw(up(draw_joint_(down(h), classes)))
        means = down(h)[:, :inputs].sigmoid()
        for layer in descent:
            means = layer(draw(means))
        return means

    return run


def complete(ops: Blas, job: Job) -> Step:
    w, b, c = job.saved("stack", "weights", "visible_bias", "hidden_bias")[0]
    up, down = ops.frozen(w, c, job.batch, "sigmoid"), ops.frozen(w.T, b, job.batch, "sigmoid")
    settling = job.gibbs_steps // 5

    def run(i: int) -> Tensor:
        rows = job.batch_of(job.rows, i)
        given, missing = rows.nan_to_num(), rows.isnan().float()  # addcmul is faster than where
        h, total = torch.zeros(job.batch, len(c)), torch.zeros_like(rows)
        for step in range(job.gibbs_steps):
            means = down(h)
            if step >= settling:
                total.add_(means)
            h = draw(up(torch.addcmul(given, missing, draw(means))))
        return torch.addcmul(given, missing, total, value=1 / (job.gibbs_steps - settling))

    return run


def anneal(ops: Blas, job: Job) -> Step:
    """The base has the RBM's visible biases, so they drop out of the importance weights."""
    w, b, c = job.saved("stack", "weights", "visible_bias", "hidden_bias")[0]
    up, down = ops.frozen(w, c, job.batch), ops.frozen(w.T, torch.zeros_like(b), job.batch)
    betas = np.interp(np.linspace(0, 14_500, job.gibbs_steps + 1), [0, 500, 4500, 14_500], [0, 0.5, 0.9, 1]).tolist()

    def run(_: int) -> float:
        v, log_weights = torch.zeros(job.batch, len(b)), torch.zeros(job.batch, dtype=torch.float64)
        for before, beta in zip([0, *betas], betas):
            inputs = up(v)
            tempered = inputs * beta
            log_weights += softplus(tempered).sub_(softplus(inputs.mul_(before))).sum(1)
            v = draw(torch.add(b, down(draw(tempered.sigmoid_())), alpha=beta).sigmoid_())
        return float(softplus(b).sum() + log_weights.logsumexp(0)) + len(c) * math.log(2) - math.log(job.batch)

    return run
