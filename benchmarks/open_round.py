"""Times `gate run` opening a round on 1 KB outputs, beside a bare json.loads pass.

python benchmarks/open_round.py SCRATCH_FOLDER [--rows 100000 1000000] [--shape plain]
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PENDING = 3
WORDS = "the a refund policy order customer we can you your will days shipping please account"
BARE_PASS = """
import json, sys
with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        json.loads(line)
"""
CONFIG = """
rubric: {questions: [{id: ok, ask: "Is it right?", type: yes_no, pass: yes}]}
raters: {names: [ana, ben, cy]}
"""
SHAPES = {
    "plain": "outputs: outputs.jsonl",
    "accented": "outputs: outputs.jsonl",
    "chat": "outputs: outputs.jsonl",
    "judged": "outputs: {path: outputs.jsonl, fields: {judge: score}}\n"
    "sample: {regression: [item-7], edge_cases: {tag: edge}}",
}


def write_outputs(path: Path, rows: int, shape: str) -> None:
    chance = random.Random(0)
    words = WORDS.split() + (["café", "it’s"] if shape == "accented" else [])
    sentences = [" ".join(chance.choices(words, k=24)) + ".\n" for _ in range(5000)]
    with path.open("w", encoding="utf-8") as lines:
        for row in range(rows):
            asked, replied = ("".join(chance.choices(sentences, k=k)) for k in (2, 5))
            record: dict[str, object] = {"id": f"item-{row}"}
            if shape == "chat":
                turns = {"user": asked, "assistant": replied}
                record["messages"] = [{"role": r, "content": text} for r, text in turns.items()]
            else:
                record |= {"input": asked, "output": replied}
            if shape == "judged":
                record |= {"score": chance.random(), "tags": ["usual" if row % 50_000 else "edge"]}
            lines.write(json.dumps(record, ensure_ascii=False) + "\n")


def measure(arguments: list[str], folder: Path, exit_code: int) -> tuple[float, int]:
    """A whole process's seconds and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != exit_code:
        sys.exit(f"{arguments[:3]} exited {process.returncode}")
    return time.perf_counter() - started, usage.ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder with 1 KB free for each row")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--shape", choices=SHAPES, nargs="+", default=list(SHAPES))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    # An installed package has its bytecode; the first repeat writes it here.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(options.scratch.resolve() / "open-round-bytecode")
    print("| Rows | Shape | Bytes a row | json.loads | gate run | Ratio | Peak memory |")
    print("|---|---|---|---|---|---|---|")
    for shape in options.shape:
        for rows in options.rows:
            with tempfile.TemporaryDirectory(dir=options.scratch) as name:
                folder = Path(name)
                write_outputs(folder / "outputs.jsonl", rows, shape)
                (folder / "gate.yml").write_text(SHAPES[shape] + CONFIG)
                bare, opened = [], []
                for _ in range(options.repeats):
                    for made in (".gate", "sheets"):
                        shutil.rmtree(folder / made, ignore_errors=True)
                    bare.append(measure(["-c", BARE_PASS, "outputs.jsonl"], folder, 0))
                    opened.append(measure(["-m", "gate", "run", "--wait", "0"], folder, PENDING))
                size = (folder / "outputs.jsonl").stat().st_size // rows
            floor, seconds = min(bare)[0], min(opened)[0]
            print(
                f"| {rows:,} | {shape} | {size:,} | {floor:.2f} s | {seconds:.2f} s "
                f"| {seconds / floor:.2f} | {max(peak for _, peak in opened)} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
