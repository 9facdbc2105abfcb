"""What a step hands to the workflow: its outputs and its summary."""

from collections.abc import Mapping
from pathlib import Path

from gate.report.model import Report


def set_outputs(environment: Mapping[str, str], values: Mapping[str, object]) -> None:
    """Each is one line, so that no value can set another."""
    lines = [f"{name}={' '.join(str(value).splitlines())}\n" for name, value in values.items()]
    _append(environment.get("GITHUB_OUTPUT"), "".join(lines))


def add_summary(environment: Mapping[str, str], markdown: str) -> None:
    _append(environment.get("GITHUB_STEP_SUMMARY"), f"{markdown}\n")


def figures_of(report: Report) -> dict[str, object]:
    def value(*names: str) -> float | str:
        found = next((check.value for check in report.checks if check.name in names), None)
        return "" if found is None else round(found, 4)

    return {
        "verdict": report.verdict,
        "pass-rate": value("pass_rate", "win_rate"),
        "agreement": value("agreement"),
    }


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
