"""The up-down algorithm, from our label-joint stack."""

import torch
from job import Job
from ops import Blas, draw, draw_joint_
from rbm import Momentum
from torch import Tensor


class Link:
    """Weights and a bias that predict one layer from another."""

    def __init__(self, ops: Blas, job: Job, w: Tensor, bias: Tensor) -> None:
        self.ops, self.w, self.bias = ops, Momentum(w, job.rate, 0.5), Momentum(bias, job.rate, 0.5)

    def mean(self, given: Tensor) -> Tensor:
        return self.ops.affine(given, self.w.value, self.bias.value, "sigmoid")

    def learn(self, given: Tensor, wanted: Tensor) -> None:
        miss = self.mean(given).neg_().add_(wanted)
        self.w.follow_product(self.ops, given.T, miss, len(given))
        self.bias.follow_mean(miss)


class UpDown:
    def __init__(self, ops: Blas, job: Job) -> None:
        self.ops, self.job = ops, job
        *directed, (w, b, c) = job.saved("stack", "weights", "visible_bias", "hidden_bias")
        self.top, self.top_bias = Link(ops, job, w, c), Momentum(b, job.rate, 0.5)
        self.recognition = [Link(ops, job, w, c) for w, _, c in directed]
        self.generative = [Link(ops, job, w.T.contiguous(), b) for w, b, _ in directed]
        self.labels = torch.nn.functional.one_hot(job.labels).float()

    def contrast(self, v0: Tensor) -> Tensor:
        """Trains the top RBM, and returns the end of its chain without the labels."""
        top, classes = self.top, self.labels.shape[1]
        vk = v0
        pk = p0 = top.mean(v0)
        for _ in range(self.job.gibbs_steps):
            vk = draw_joint_(self.ops.affine(draw(pk), top.w.value.T, self.top_bias.value), classes, mean_labels=True)
            pk = top.mean(vk)
        top.bias.follow_mean(p0 - pk)
        top.w.follow_product(self.ops, torch.cat((v0, vk)).T, torch.cat((p0, pk.neg_())), len(v0))
        self.top_bias.follow_mean(v0 - vk)
        return vk[:, :-classes].contiguous()

    def step(self, i: int) -> None:
        awake = [self.job.batch_of(self.job.rows, i)]
        for link in self.recognition:
            awake.append(draw(link.mean(awake[-1])))
        asleep = [self.contrast(torch.cat((awake[-1], self.job.batch_of(self.labels, i)), 1))]
        for link in self.generative[:0:-1]:
            asleep.insert(0, draw(link.mean(asleep[0])))
        asleep.insert(0, self.generative[0].mean(asleep[0]))
        for layer, (up, down) in enumerate(zip(self.recognition, self.generative)):
            down.learn(awake[layer + 1], awake[layer])
            up.learn(asleep[layer], asleep[layer + 1])
