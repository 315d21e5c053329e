"""The peers' side of the benchmark. The Go program starts it and sends one JSON request a line.

{"workload": {...}} sets up every peer that can do the job, and answers with their names.
{"peer": name, "steps": n} answers with the seconds that n steps took.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import count, islice

import torch
from backprop import Net, autograd_net, whole_run
from chains import anneal, complete, sample
from job import Job, Step
from ops import Blas, OneDnn
from predict import classify_by_free_energy, onnx_predict, predict
from rbm import SparseRbm, sklearn_rbm, top_rbm
from updown import UpDown

BY_HAND: dict[str, Callable[[Blas, Job], Step]] = {
    "rbm": top_rbm,
    "mlp": lambda ops, job: Net(ops, job).step,
    "autoencoder": lambda ops, job: Net(ops, job).step,
    "whole": whole_run,
    "up-down": lambda ops, job: UpDown(ops, job).step,
    "predict": predict,
    "free-energy": classify_by_free_energy,
    "sample": sample,
    "complete": complete,
    "ais": anneal,
}
SPARSE_DENSITY = 0.1  # below which compressing the rows is worth a try


def peers(job: Job) -> Iterator[tuple[str, Step]]:
    if job.kind in BY_HAND:
        yield "torch", BY_HAND[job.kind](Blas(), job)
        yield "torch+oneDNN", BY_HAND[job.kind](OneDnn(), job)
    if job.kind in ("mlp", "autoencoder", "own-graph-tape", "own-graph-compiled"):
        yield "torch autograd", autograd_net(job)
    if job.kind == "rbm" and job.rows[:1000].bool().float().mean() < SPARSE_DENSITY:
        yield "torch sparse", SparseRbm(job).step
    if job.kind == "rbm" and job.persistent:
        yield "scikit-learn", sklearn_rbm(job)
    if job.kind == "predict" and "ONEDNN_MAX_CPU_ISA" not in os.environ:  # it cannot be held to a lower set
        yield "ONNX Runtime", onnx_predict(job)


@torch.inference_mode()
def set_up(job: Job) -> dict[str, tuple[Step, Iterator[int]]]:
    return {name: (step, count()) for name, step in peers(job)}


@torch.inference_mode()
def seconds(step: Step, counter: Iterator[int], steps: int) -> float:
    start = time.perf_counter()
    for i in islice(counter, steps):
        step(i)
    return time.perf_counter() - start


def main() -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
    ready: dict[str, tuple[Step, Iterator[int]]] = {}
    for request in map(json.loads, sys.stdin):
        if "workload" in request:
            ready.clear()
            ready = set_up(Job(**request["workload"]))
            print(json.dumps(list(ready)), flush=True)
        else:
            print(seconds(*ready[request["peer"]], request["steps"]), flush=True)


if __name__ == "__main__":
    main()
