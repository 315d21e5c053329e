"""Compare `dbn train`, with no recipe, to scikit-learn's MLP on small tables.

Usage: python compare.py PATH_TO_DBN

Both get the same rows. Each of five seeds has its own split. See docs/tables.md.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

CLASSES = {
    "wine": datasets.load_wine(return_X_y=True),
    "breast_cancer": datasets.load_breast_cancer(return_X_y=True),
    "circles": datasets.make_circles(500, noise=0.12, factor=0.6, random_state=1),
    "hastie": datasets.make_hastie_10_2(2000, random_state=1),
    "quantiles": datasets.make_gaussian_quantiles(n_samples=900, n_features=4, random_state=1),
    "iris (tuned on)": datasets.load_iris(return_X_y=True),
    "digits (tuned on)": datasets.load_digits(return_X_y=True),
}
TARGETS = {
    "friedman2": datasets.make_friedman2(600, noise=50, random_state=1),
    "friedman3": datasets.make_friedman3(600, noise=0.1, random_state=1),
    "linear": datasets.make_regression(500, 20, noise=30, random_state=1),
    "diabetes (tuned on)": datasets.load_diabetes(return_X_y=True),
}


def dbn_score(train: np.ndarray, test: np.ndarray, classify: bool, seed: int) -> float:
    """Return the accuracy or R² of `dbn train`."""
    with tempfile.TemporaryDirectory() as folder:
        header = ",".join([f"c{i}" for i in range(train.shape[1] - 1)] + ["y"])
        for name, table in ("train.csv", train), ("test.csv", test):
            np.savetxt(Path(folder, name), table, "%.9g", ",", header=header, comments="")
        command = [str(Path(sys.argv[1]).resolve()), "train", "--data=train.csv", "--test=test.csv"]
        command += ["--label=y", f"--seed={seed}", "--json"]
        output = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    result = json.loads(output)
    return 1 - result["test_error"] if classify else result["test_r2"]


def peer_score(train: np.ndarray, test: np.ndarray, classify: bool, seed: int) -> float:
    """Return the accuracy or R² of scikit-learn's MLP, with standardised inputs and targets."""
    if classify:
        net = MLPClassifier(random_state=seed)
    else:
        mlp = MLPRegressor(random_state=seed)
        net = TransformedTargetRegressor(mlp, transformer=StandardScaler())
    fitted = make_pipeline(StandardScaler(), net).fit(train[:, :-1], train[:, -1])
    return fitted.score(test[:, :-1], test[:, -1])


def main() -> None:
    """Print a row of a Markdown table for each data set."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    for name, (x, y) in (CLASSES | TARGETS).items():
        classify, scores = name in CLASSES, []
        for seed in range(1, 6):
            train, test = train_test_split(
                np.c_[x, y], test_size=0.2, random_state=seed, stratify=y if classify else None
            )
            scores.append([score(train, test, classify, seed) for score in (dbn_score, peer_score)])
        ours, peer = 100 * np.mean(scores, axis=0)
        measure = "accuracy" if classify else "R²"
        print(f"| {name} | {len(x)} | {x.shape[1]} | {measure} | {ours:.1f} | {peer:.1f} |")


if __name__ == "__main__":
    main()
