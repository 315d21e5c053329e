"""PyTorch's two ways to multiply, and the draws of each type of unit."""

from collections.abc import Callable

import torch
from torch import Tensor

Layer = Callable[[Tensor], Tensor]

ACTIVATIONS: dict[str, Layer] = {"none": lambda x: x, "sigmoid": Tensor.sigmoid_, "relu": Tensor.relu_}
MEANS = {"bernoulli": "sigmoid", "gaussian": "none", "relu": "relu"}


class Blas:
    """Products as PyTorch does them by default."""

    def affine(self, x: Tensor, w: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
        return ACTIVATIONS[then](x @ w if bias is None else torch.addmm(bias, x, w))

    def frozen(self, w: Tensor, bias: Tensor, rows: int, then: str = "none") -> Layer:
        """A layer whose weights never change, for batches of so many rows."""
        w = w.contiguous()
        return lambda x: self.affine(x, w, bias, then)


class OneDnn(Blas):
    """Products by the ops that torch.compile uses for inference. On AMD they are twice as fast as MKL's."""

    def affine(self, x: Tensor, w: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, w.T, bias, then, [], "")

    def frozen(self, w: Tensor, bias: Tensor, rows: int, then: str = "none") -> Layer:
        packed, linear = torch.ops.mkldnn._reorder_linear_weight(w.T.contiguous(), rows), torch.ops.mkldnn._linear_pointwise.default
        return lambda x: linear(x, packed, bias, then, [], "")


def through(layers: list[Layer], x: Tensor) -> Tensor:
    for layer in layers:
        x = layer(x)
    return x


def draw(p: Tensor) -> Tensor:
    return torch.rand_like(p).lt_(p)


def draw_rectified(x: Tensor) -> Tensor:
    return torch.addcmul(x, torch.randn_like(x), x.sigmoid().sqrt_()).relu_()


def draw_joint_(x: Tensor, classes: int, mean_labels: bool = False) -> Tensor:
    """From their inputs, draws Bernoulli units and the softmax group that ends each row."""
    labels = x[:, -classes:].softmax(1)
    v = draw(x.sigmoid_())
    if mean_labels:
        v[:, -classes:] = labels
    else:
        v[:, -classes:].zero_().scatter_(1, torch.multinomial(labels, 1), 1)
    return v
