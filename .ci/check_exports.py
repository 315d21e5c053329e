"""Check that other tools read what dbn writes. Usage: check_exports.py DBN_BINARY

Small models are trained through the command. ONNX Runtime must give the outputs of
`dbn predict` or `dbn transform` at any batch size, and safetensors must open the file.
"""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

TOLERANCE = 1e-5
BATCH_SIZES = (1, 2, 7, 101)
ROWS = 202

type Record = dict[str, str]


@dataclass(frozen=True)
class Case:
    """A model to train, and the command whose output its export must match."""

    name: str
    labels: str
    settings: tuple[str, ...]
    command: tuple[str, ...]
    layer: int = 0


PROBABILITIES = ("predict", "--probabilities")
CASES = (
    Case("classifier", "kind", ("hidden=bernoulli",), PROBABILITIES),
    Case("stepped", "kind", ("hidden=stepped",), PROBABILITIES),
    Case("threshold", "kind", ("binarize=threshold",), PROBABILITIES),
    Case("label-joint", "kind", ("hidden=bernoulli", "finetune.method=up-down"), PROBABILITIES),
    Case("regressor", "price", ("hidden=relu",), ("predict",)),
    Case("two-targets", "price,wear", (), ("predict",)),
    Case("encoder", "", ("pretrain.persistent=false", "pretrain.rate=0.01"), ("transform",)),
    Case("autoencoder", "", ("finetune.method=autoencoder",), ("transform",)),
    Case("first-layer", "kind", (), ("transform", "--layer=1"), layer=1),
)
LABELS = ("kind", "price", "wear")


def make_records(seed: int, *, outlier: bool) -> list[Record]:
    """Return rows with unlike scales, a category and missing cells."""
    rng = np.random.default_rng(seed)
    records: list[Record] = []
    for row in range(ROWS):
        kind = row % 3
        size = rng.normal(kind, 0.7)
        records.append(
            {
                "size": "1000" if outlier and row == 5 else f"{size:.3f}",
                "colour": "" if row % 19 == 0 else ("red", "green", "blue")[int(rng.integers(3))],
                "mass": "" if row % 11 == 0 else f"{rng.normal(4000 + 300 * kind, 200):.1f}",
                # Nearly as far from zero, beside its spread, as an export allows; in steps that float32 holds exactly.
                "stamp": str(1_700_000_000 + 128 * rng.integers(400)),
                "kind": "abc"[kind],
                "price": f"{200_000 + 30_000 * size + rng.normal(0, 5000):.2f}",
                "wear": f"{rng.normal(-size, 0.1):.3f}",
            }
        )
    return records


def write_csv(path: Path, records: list[Record], labels: list[str]) -> None:
    """Write the features, and only the given labels."""
    columns = [name for name in records[0] if name not in LABELS or name in labels]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(records)


def raw_value(record: Record, feature: str) -> float:
    """Return one input of an export: a number, or 1 if "column=category" holds."""
    column, is_category, category = feature.partition("=")
    if record[column] == "":
        return float("nan")
    return float(record[column] == category if is_category else record[column])


def dbn(*arguments: str | Path) -> None:
    """Run the command, and show its messages only if it fails."""
    done = subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"dbn {' '.join(map(str, arguments))}\n{done.stderr}")


def check_safetensors(path: Path) -> None:
    """Open a model file, and compare a tensor with the architecture."""
    with safe_open(path, framework="numpy") as file:
        metadata, names = file.metadata(), file.keys()
        tensors = {name: file.get_tensor(name) for name in names}
    first = json.loads(metadata["architecture"])["stack"][0]
    shape = tuple(sum(group["width"] for group in first[side]) for side in ("visible", "hidden"))
    if tensors["stack.0.weights"].shape != shape:
        sys.exit(f"{path}: the first weights are not of shape {shape}")


def largest_error(export: Path, records: list[Record], expected: NDArray[np.float32]) -> float:
    """Return the worst error of any batch size: absolute, or relative for values beyond 1."""
    session = onnxruntime.InferenceSession(export, providers=["CPUExecutionProvider"])
    features = json.loads(session.get_modelmeta().custom_metadata_map["features"])
    rows = np.array([[raw_value(r, f) for f in features] for r in records], dtype=np.float32)
    errors = []
    for size in BATCH_SIZES:
        batches = np.split(rows, range(size, ROWS, size))
        got = np.concatenate([session.run(None, {"input": batch})[0] for batch in batches])
        if got.shape != expected.shape:
            sys.exit(f"{export}: got shape {got.shape}, want {expected.shape}")
        errors.append(np.abs(got - expected) / np.maximum(1, np.abs(expected)))
    return float(np.max(errors))


def check(case: Case, folder: Path) -> float:
    """Train and export one model, and return its largest error on new rows."""
    train, test, run = folder / "train.csv", folder / "test.csv", folder / case.name
    records = make_records(2, outlier=True)
    write_csv(train, make_records(1, outlier=False), case.labels.split(","))
    write_csv(test, records, [])

    settings = ("layers=[12,8]", "pretrain.epochs=100", "pretrain.batch=10", "finetune.epochs=50", *case.settings)
    flags = [f"--set={setting}" for setting in settings]
    if case.labels:
        flags.append(f"--label={case.labels}")
    dbn("train", "--data", train, "--out", run, *flags)
    dbn(*case.command, run, "--data", test, "-o", run / "expected.npy")
    dbn("export", run, "--onnx", run / "model.onnx", f"--layer={case.layer}")

    check_safetensors(run / "model.safetensors")
    expected = np.load(run / "expected.npy")
    if np.ptp(expected, axis=0).max() < 1000 * TOLERANCE:
        sys.exit(f"{case.name}: every row has much the same output, so a match would prove nothing")
    return largest_error(run / "model.onnx", records, expected)


def main() -> None:
    """Check every case."""
    if not sys.argv[1:]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            error = check(case, Path(folder))
            print(f"{case.name:12} largest error {error:.1e}")
            if not error <= TOLERANCE:  # NaN fails too
                sys.exit(f"{case.name}: the export is off by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
