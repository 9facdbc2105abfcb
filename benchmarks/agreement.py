"""Times `gate agreement` and `gate consensus` against their peers, as whole processes.

Usage: python benchmarks/agreement.py DATA_FOLDER PEER_PYTHON

PEER_PYTHON is an interpreter with pandas, krippendorff and crowd-kit. The large files hold
simulated labels.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

GATE = [sys.executable, "-m", "gate"]
RATERS = 1000
LABELS = 1_000_000
REPEATS = 5
ALPHA = """
import sys, krippendorff, pandas
table = pandas.read_csv(sys.argv[1]).pivot(index="rater", columns="item_id", values="value")
print(krippendorff.alpha(table.to_numpy(), level_of_measurement="interval"))
"""
DAWID_SKENE = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
names = {"item_id": "task", "rater": "worker", "value": "label"}
labels = DawidSkene().fit_predict(pandas.read_csv(sys.argv[1]).rename(columns=names))
labels.rename("value").rename_axis("item_id").to_csv(sys.argv[2])
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s CPU, {self.megabytes:.0f} MB"


def run(command: Sequence[object]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024, printed)


def simulate(folder: Path, per_item: int, values: int) -> tuple[Path, Path]:
    """Each rater gives the true value with a chance of their own, and otherwise guesses."""
    draw = random.Random(per_item)
    skill = [draw.uniform(0.3, 0.95) for _ in range(RATERS)]
    labels, truth = folder / "labels.csv", folder / "truth.csv"
    with labels.open("w") as out, truth.open("w") as truths:
        out.write("item_id,rater,question,value\n")
        truths.write("item_id,value\n")
        for item in range(LABELS // per_item):
            true = draw.randint(1, values)
            truths.write(f"item-{item},{true}\n")
            for rater in draw.sample(range(RATERS), per_item):
                value = true if draw.random() < skill[rater] else draw.randint(1, values)
                out.write(f"item-{item},w{rater},quality,{value}\n")
    return labels, truth


def accuracy(labels: Path, truth: Path) -> str:
    """A tie counts as wrong."""
    with labels.open() as stream, truth.open() as truths:
        found = {row["item_id"]: row["value"] for row in csv.DictReader(stream)}
        right = [found[row["item_id"]] == row["value"] for row in csv.DictReader(truths)]
    return f"{sum(right) / len(right):.2%} right, {list(found.values()).count('')} ties"


def compare_agreement(folder: Path, peer: str, per_item: int) -> None:
    labels, _ = simulate(folder, per_item, values=5)
    commands = [*GATE, "agreement", labels, "--json"], [peer, "-c", ALPHA, labels]
    runs = [list(map(run, commands)) for _ in range(REPEATS)]
    ours, theirs = map(min, zip(*runs, strict=True))
    alpha = json.loads(ours.printed)["questions"]["quality"]["alpha_interval"]
    assert abs(alpha - float(theirs.printed)) < 1e-9
    print(f"Agreement, {per_item} ratings an item\n  gate: {ours}\n  krippendorff: {theirs}")


def compare_dawid_skene(folder: Path, peer: str, labels: Path, truth: Path) -> None:
    output = folder / "consensus.csv"
    commands: dict[str, list[object]] = {
        method: [*GATE, "consensus", labels, "--method", method, "--output", output]
        for method in ("majority", "dawid-skene")
    }
    commands["crowd-kit"] = [peer, "-c", DAWID_SKENE, labels, output]
    for name, command in commands.items():
        output.unlink(missing_ok=True)
        print(f"  {name}: {run(command)}, {accuracy(output, truth)}")


def main(data: Path, peer: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for per_item in (5, 50, 1000):
            compare_agreement(folder, peer, per_item)
        for per_item in (2, 5, 1000):
            labels, _ = simulate(folder, per_item, values=1000)
            ours = run([*GATE, "agreement", labels])
            print(f"Agreement, 1,000 distinct values, {per_item} ratings an item\n  gate: {ours}")
        print("Consensus, sentiment-crowd")
        crowd = data / "sentiment-crowd"
        compare_dawid_skene(folder, peer, crowd / "labels.csv", crowd / "truth.csv")
        print("Consensus, 5 ratings an item")
        compare_dawid_skene(folder, peer, *simulate(folder, per_item=5, values=5))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
