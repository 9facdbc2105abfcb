"""Checks `gate agreement` and `gate consensus` against published and known figures.

Usage: python benchmarks/agreement_figures.py DATA_FOLDER
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ALPHAS = [
    ("summeval/labels.csv", "coherence", "alpha_interval", "0.5756"),
    ("summeval/labels.csv", "consistency", "alpha_interval", "0.8989"),
    ("summeval/labels.csv", "fluency", "alpha_interval", "0.7375"),
    ("summeval/labels.csv", "relevance", "alpha_interval", "0.4935"),
    ("xsum-factuality/labels.csv", "factual", "alpha_nominal", "0.7736"),
    ("sentiment-crowd/labels.csv", "polarity", "alpha_nominal", "0.7377"),
]
Comparison = tuple[str, object, object, bool]


def gate(*arguments: object) -> Any:
    command = [sys.executable, "-m", "gate", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def write_table(path: Path, rows: list[list[Any]]) -> Path:
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


def cases(data: Path, scratch: Path) -> Iterator[Comparison]:
    for case in json.loads((data / "agreement-cases.json").read_text()):
        table = list(enumerate(case["ratings"]))
        long = [[i, f"r{r}", "rating", v] for i, row in table for r, v in enumerate(row)]
        layouts = {
            "long": [["item_id", "rater", "question", "value"], *long],
            "wide": [["item_id", *(f"r{r}" for r in range(len(table[0][1])))]]
            + [[i, *row] for i, row in table],
        }
        scale = ["--scale", ",".join(map(str, case["scale"]))] if case["scale"] else []
        for layout, rows in layouts.items():
            path = write_table(scratch / "case.csv", rows)
            found = gate("agreement", path, *scale)["questions"]["rating"]
            for name, expected in case["expected"].items():
                got = found[name]
                matches = got == expected or (
                    None not in (got, expected) and abs(got - expected) < 1e-9
                )
                yield f"{case['name']} ({layout}) {name}", got, expected, matches


def known_figures(data: Path, scratch: Path) -> Iterator[Comparison]:
    def rounded(name: str, value: float, expected: str) -> Comparison:
        return name, value, expected, f"{value:.{len(expected) - 2}f}" == expected

    for file, question, name, expected in ALPHAS:
        found = gate("agreement", data / file)["questions"][question]
        yield rounded(f"{file} {question} {name}", found[name], expected)

    with (data / "summeval/labels_crowd.csv").open() as stream:
        rows = [
            [f"{r['item_id']}/{r['question']}", r["rater"], r["value"]]
            for r in csv.DictReader(stream)
        ]
    pooled = write_table(scratch / "crowd.csv", [["item_id", "rater", "value"], *rows])
    alpha = gate("agreement", pooled)["questions"]["rating"]["alpha_interval"]
    yield rounded("summeval crowd, questions pooled", alpha, "0.446")

    pairs = gate("agreement", data / "pandalm/labels.csv")["details"]["preference"]["pairs"]
    for pair, expected in zip(pairs, ("0.852", "0.879", "0.862"), strict=True):
        yield rounded(f"pandalm cohen {pair['raters']}", pair["cohen"], expected)
    labels = gate("consensus", data / "pandalm/labels.csv")["labels"]
    majorities = Counter(label["value"] for label in labels)
    published = {"output": 422, "baseline": 472, "tie": 105}
    yield "pandalm majorities", majorities, published, majorities == published


def main(data: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        results = [*known_figures(data, Path(scratch)), *cases(data, Path(scratch))]
    wrong = [(name, got, expected) for name, got, expected, matches in results if not matches]
    for name, got, expected in wrong:
        print(f"{name}: {got}, expected {expected}")
    print(f"{len(results) - len(wrong)} of {len(results)} figures match")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
