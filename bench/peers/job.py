"""What the Go program asks for, and what a peer is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

Step = Callable[[int], object]  # takes the number of steps before it


@dataclass
class Job:
    """A workload. workload.go says what the fields mean."""

    kind: str
    widths: list[int]
    batch: int
    rate: float
    visible: str
    hidden: str
    gibbs_steps: int
    persistent: bool
    mean_field: bool
    adam: bool
    dropout: bool
    epochs: int
    rows_file: str
    labels_file: str
    model_file: str
    onnx_file: str

    def __post_init__(self) -> None:
        self.rows = torch.from_numpy(np.load(self.rows_file))
        self.labels = torch.from_numpy(np.load(self.labels_file)).long().flatten()

    def batch_of[Rows: (Tensor, np.ndarray)](self, data: Rows, step: int) -> Rows:
        start = step * self.batch % (len(data) - self.batch + 1)
        return data[start : start + self.batch]

    @cached_property
    def _model(self) -> dict[str, Tensor]:
        return load_file(self.model_file)

    def saved(self, part: str, *names: str) -> list[list[Tensor]]:
        """Copies of some tensors of each layer of our "stack" or "net"."""
        depth = sum(name.startswith(part) and name.endswith(".weights") for name in self._model)
        return [[self._model[f"{part}.{layer}.{name}"].clone() for name in names] for layer in range(depth)]
