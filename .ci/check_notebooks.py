"""Execute notebooks in the installed "Go (dbn)" kernel, and check the kernel itself.

A returned error does not fail a Go cell: the kernel shows it as the cell's value, in plain text like any other.
So here the only value that a cell may end in is a picture, and text has to be printed.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError

ROOT = Path(__file__).resolve().parent.parent
KERNEL = "dbn"
PRIVATE_FOLDERS = {"internal", "cmd", "examples", "bench"}
NOTEBOOK_SECONDS = 120
CELL_SECONDS = 30  # for the cells of this file

ENDLESS_TRAINING = """
import (
    "context"
    "errors"
    "fmt"
    "os"
    "os/signal"

    "github.com/dbn/dbn/datasets"
    "github.com/dbn/dbn/pretrain"
    "github.com/dbn/dbn/train"
)

bars := datasets.Bars(400, 1)
announce := func(p *train.Progress) error {
    if p.Event == train.EpochEnded && p.Epoch() == 1 {
        fmt.Print("training")
    }
    return nil
}
ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt)
_, err := pretrain.Greedy(ctx, bars, []int{4}, pretrain.Settings{Epochs: 100000000, Callbacks: []train.Callback{announce}})
"""

AFTER_THE_INTERRUPT = """
if !errors.Is(err, context.Canceled) {
    panic(fmt.Sprint("the training ended with: ", err))
}
if _, err := pretrain.Greedy(context.Background(), bars, []int{4}, pretrain.Settings{}); err != nil {
    panic(err)
}
"""


class Failure(Exception):
    """What a check found."""


def fault_in(output: dict[str, Any]) -> str | None:
    """Say what is wrong with one output of a cell, if anything is."""
    match output:
        case {"output_type": "error", "evalue": message}:
            return f"failed: {message}"
        case {"output_type": "stream", "name": "stderr", "text": text}:
            return f"wrote to standard error: {text}"
        case {"data": forms} if set(forms) <= {"text/plain"}:
            return f"shows a value that is no picture, such as a returned error: {forms.get('text/plain')}"
    return None


def join_streams(outputs: list[Any]) -> list[Any]:
    """Join printed text, which arrives in pieces that differ from run to run."""
    joined: list[Any] = []
    for output in outputs:
        if joined and output.output_type == joined[-1].output_type == "stream":
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def check_notebook(path: Path, write: bool) -> None:
    notebook = nbformat.read(path, as_version=4)
    if notebook.metadata.get("kernelspec", {}).get("name") != KERNEL:
        raise Failure(f"its metadata does not name the kernel {KERNEL!r}")

    deadline = time.monotonic() + NOTEBOOK_SECONDS
    client = NotebookClient(
        notebook,
        allow_errors=True,
        record_timing=False,
        shutdown_kernel="immediate",
        timeout_func=lambda _: max(deadline - time.monotonic(), 0.001),  # 0 would mean no limit
        resources={"metadata": {"path": path.parent}},
    )
    try:
        client.execute()
    except CellTimeoutError:
        raise Failure(f"it takes over {NOTEBOOK_SECONDS} s") from None

    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "code":
            for fault in filter(None, map(fault_in, cell.outputs)):
                raise Failure(f"cell {number} {fault}")
            cell.outputs = join_streams(cell.outputs)
    if write:
        notebook.metadata.language_info.pygments_lexer = "go"  # the kernel names none, and nbconvert would take Python
        nbformat.write(notebook, path)


class Kernel:
    """A running kernel, which takes one cell at a time."""

    def __init__(self) -> None:
        self.manager, self.client = start_new_kernel(kernel_name=KERNEL)

    def run(self, code: str, on_print: Callable[[], None] = lambda: None) -> None:
        def hear(message: dict[str, Any]) -> None:
            if message["msg_type"] == "stream":
                on_print()

        try:
            reply = self.client.execute_interactive(code, timeout=CELL_SECONDS, output_hook=hear)["content"]
        except TimeoutError:
            raise Failure(f"the kernel {'is still busy' if self.manager.is_alive() else 'is dead'} after {CELL_SECONDS} s") from None
        if reply["status"] != "ok":
            raise Failure(reply["evalue"])


@contextmanager
def new_kernel() -> Iterator[Kernel]:
    kernel = Kernel()
    try:
        yield kernel
    finally:
        kernel.client.stop_channels()
        kernel.manager.shutdown_kernel(now=True)


def public_packages() -> list[str]:
    importable = '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}'
    paths = subprocess.check_output(["go", "list", "-find", "-f", importable, "./..."], cwd=ROOT, text=True).split()
    return [path for path in paths if PRIVATE_FOLDERS.isdisjoint(path.split("/"))]


def check_imports() -> None:
    with new_kernel() as kernel:
        for package in public_packages():
            try:
                kernel.run(f'import "{package}"')
            except Failure as failure:
                raise Failure(f"{package} is not compiled in, so install the kernel again: {failure}") from None


def check_interrupt() -> None:
    with new_kernel() as kernel:
        kernel.run(ENDLESS_TRAINING, on_print=kernel.manager.interrupt_kernel)
        kernel.run(AFTER_THE_INTERRUPT)


def passes(name: str, check: Callable[[], None]) -> bool:
    start = time.monotonic()
    try:
        check()
    except (Failure, RuntimeError) as failure:  # the second is how Jupyter reports a dead kernel
        print(f"FAIL {name}: {failure}", flush=True)
        return False
    print(f"ok   {name} ({time.monotonic() - start:.0f} s)", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    parser.add_argument("--write", action="store_true", help="store the outputs of each notebook that passes")
    arguments = parser.parse_args()

    os.environ["GOPROXY"] = "off"  # or the kernel would fetch and build a package that it lacks
    results = [passes("every public package imports", check_imports), passes("an interrupt stops training", check_interrupt)]
    results += [passes(str(path), partial(check_notebook, path, arguments.write)) for path in arguments.notebooks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
