"""Class probabilities from our weights."""

import onnx
import onnxruntime
import torch
from job import Job, Step
from ops import Blas, through
from torch import Tensor
from torch.nn.functional import softplus


def predict(ops: Blas, job: Job) -> Step:
    *hidden, (w, b) = job.saved("net", "weights", "bias")
    layers = [*(ops.frozen(w, b, job.batch, "sigmoid") for w, b in hidden), ops.frozen(w, b, job.batch)]
    return lambda i: through(layers, job.batch_of(job.rows, i)).softmax(1)


def onnx_predict(job: Job) -> Step:
    """Our export, less its scaling of raw columns: every contender is given encoded rows."""
    model = onnx.shape_inference.infer_shapes(onnx.load(job.onnx_file))
    encoded = next(node.input[0] for node in model.graph.node if node.op_type == "Gemm")
    model = onnx.utils.Extractor(model).extract_model([encoded], [model.graph.output[0].name])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session, rows = onnxruntime.InferenceSession(model.SerializeToString(), options), job.rows.numpy()
    return lambda i: session.run(None, {encoded: job.batch_of(rows, i)})[0]


def classify_by_free_energy(ops: Blas, job: Job) -> Step:
    *below, (w, b, c) = job.saved("stack", "weights", "visible_bias", "hidden_bias")
    inputs = job.widths[-2]
    layers = [*(ops.frozen(w, c, job.batch, "sigmoid") for w, _, c in below), ops.frozen(w[:inputs], c, job.batch)]
    label_weights, label_biases = w[inputs:], b[inputs:]

    def step(i: int) -> Tensor:
        unlabelled = through(layers, job.batch_of(job.rows, i))
        # A few rows at a time, so that rows × labels × units stays in the cache.
        scores = [softplus(rows[:, None] + label_weights).sum(2) for rows in unlabelled.split(16)]
        return torch.cat(scores).add_(label_biases).softmax(1)

    return step
