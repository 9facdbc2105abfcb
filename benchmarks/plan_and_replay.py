"""`gate plan` beside `gate replay` on real ratings, and the time of each as a whole process.

python benchmarks/plan_and_replay.py DATA [--runs N]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import yaml
from played import CHECKS_OFF, PAIRWISE, YES_NO, settings
from pools import PREFERENCES, RATERS, RATES, SETS, Ratings, load, print_table, resampled

from gate import api
from gate.model import Verdict

JUDGE = {"outputs": {"path": "outputs.jsonl", "fields": {"judge": "judge"}}}
EXTRAS = {
    "sample": {"regression": [str(row) for row in range(1990, 2000)]},
    "quality": {"gold": "gold.jsonl"},
}
CASES = [
    (SETS[0], "defaults", 0.80, {}),
    (SETS[0], "defaults", 0.925, {}),
    (SETS[0], "judge", 0.925, JUDGE),
    (SETS[0], "gold, regression", 0.98, EXTRAS),
    (SETS[0], "cap of 150 ratings", 0.95, {"cost": {"per_rating": 1, "cap": 150}}),
    (SETS[1], "judge, no agreement check", 0.95, JUDGE | {"thresholds": {"min_agreement": None}}),
    (SETS[1], "defaults", 0.95, {}),
    (SETS[2], "judge", 0.95, JUDGE),
    ("pandalm", "defaults", 0.30, {}),
    ("pandalm", "judge", 0.55, JUDGE),
]


def write(folder: Path, pool: Ratings, is_comparison: bool, sections: dict[str, Any]) -> None:
    config = settings(PAIRWISE if is_comparison else YES_NO, **sections)
    (folder / "gate.yml").write_text(yaml.safe_dump(config))
    outputs = [
        {"id": str(row), "input": "", "output": f"text {row}", "baseline": "old"}
        | ({"judge": score} if score == score else {})
        for row, score in enumerate(pool.scores.tolist())
    ]
    gold = [{"input": "", "output": f"gold {n}", "expected": bool(n % 2)} for n in range(40)]
    for name, rows in (("outputs", outputs), ("gold", gold)):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    words = {vote: word for word, vote in PREFERENCES.items()} if is_comparison else ["no", "yes"]
    lines = [
        f"{row},{rater},ok,{words[vote if is_comparison else int(vote)]}\n"
        for row, votes in enumerate(pool.votes.tolist())
        for rater, vote in zip(RATERS, votes, strict=True)
    ]
    (folder / "ratings.csv").write_text("".join(["item_id,rater,question,value\n", *lines]))


def gate(folder: Path, *arguments: str) -> tuple[dict[str, Any], str]:
    """Its JSON, and the time that it took."""
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "gate", *arguments, "--json"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads(printed), f"{time.perf_counter() - start:.1f} ({cpu:.1f})"


def accuracy(data: Path, folder: Path, runs: int) -> None:
    rows = []
    for name, title, rate, sections in CASES:
        pool = next(resampled(load(data, name), rate))
        for backend in ("web", "sheets"):
            write(folder, pool, name == "pandalm", sections | {"backend": backend})
            planned = gate(folder, "plan", "--rate", str(rate), "--ratings", "ratings.csv")
            plan = planned[0]["rates"][0]
            replay = api.replay(
                folder / "ratings.csv", folder / "gate.yml", runs=runs, batches=backend == "sheets"
            )
            rows.append(
                [
                    f"{name} at {rate}, {title}",
                    "queue" if backend == "web" else "batches",
                    f"{plan['pass']:.1%} / {replay.share(Verdict.PASS):.1%}",
                    f"{plan['items'] / replay.items - 1:+.1%}",
                    f"{plan['ratings'] / replay.ratings - 1:+.1%}",
                ]
            )
    print_table(["Pool", "Pace", "Passes: plan / replay", "Items", "Ratings"], rows)


def times(data: Path, folder: Path) -> None:
    rows = []
    for rate in RATES:
        write(folder, next(resampled(load(data, SETS[0]), rate)), False, CHECKS_OFF)
        found, seconds = gate(folder, "replay", "ratings.csv", "--runs", "1000")
        rows.append([f"`gate replay`, 1,000 runs at {rate}: {found['items']:.1f} items", seconds])
    for title, name, sections, arguments in (
        ("defaults", SETS[0], {}, ()),
        ("a judge and --budget", SETS[0], JUDGE, ("--budget", "100")),
        ("a comparison with a judge", "pandalm", JUDGE, ()),
        (
            "floor 0.99, a judge, 1,000,000 outputs",
            SETS[0],
            JUDGE | {"thresholds": {"min_pass_rate": 0.99}},
            ("--outputs", "1000000"),
        ),
    ):
        write(folder, next(resampled(load(data, name), 0.5)), name == "pandalm", sections)
        rows.append([f"`gate plan`, {title}", gate(folder, "plan", *arguments)[1]])
    print_table(["Whole process", "Seconds (CPU)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=3000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        times(arguments.data, Path(folder))
        accuracy(arguments.data, Path(folder), arguments.runs)


if __name__ == "__main__":
    main()
