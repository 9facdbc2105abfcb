import os
import re
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from gate.cli.options import config_option, json_option, print_json
from gate.cli.progress import reading_outputs
from gate.config.outputs import Fields, Outputs
from gate.errors import InputError
from gate.model.items import Item, Slice, as_text
from gate.outputs.pool import open_release, pool_of
from gate.outputs.preview import Preview, preview_of
from gate.outputs.release import Release
from gate.report.escape import for_terminal, one_line
from gate.report.preview import rules_in_words
from gate.run.opening import preflight
from gate.run.origin import detect_origin
from gate.run.project import Project
from gate.run.turning import rubric_change

_SHOWN_CHARACTERS = 1200
_ROLES = ", ".join(Fields.model_fields)
_WITHHELD = "This log is public, so the outputs are not shown. publish_outputs: true allows it."


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all(re.fullmatch(r"\s*[^=\s][^=]*=\s*\S.*", pair, re.DOTALL) for pair in given):
        raise click.BadParameter("write a name, = and a value")
    return {name.strip(): value for name, value in (pair.split("=", 1) for pair in given)}


@click.command("check")
@click.argument("outputs", required=False)
@config_option
@click.option(
    "--field",
    "fields",
    metavar="ROLE=NAME",
    multiple=True,
    callback=_pairs,
    help=f"With OUTPUTS: the field that plays a role ({_ROLES}).",
)
@click.option(
    "--where",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="With OUTPUTS: picks one release's rows, such as provider=new.",
)
@json_option
def command(
    outputs: str | None,
    config_path: Path,
    fields: dict[str, str],
    where: dict[str, str],
    wants_json: bool,
) -> None:
    """Check the config and its outputs, and show what a rater would see.

    With OUTPUTS, a file or a quoted pattern, check that alone: no config is read.
    Nothing is changed.
    """
    if outputs:
        found = _check_file(outputs, fields, where)
    elif fields or where:
        raise InputError("--field and --where need OUTPUTS; in a config they go under outputs")
    else:
        found = _check_project(Project.load(config_path))
    if wants_json:
        print_json(found)
    else:
        click.echo(for_terminal("\n\n".join(filter(None, _paragraphs(found)))))


def _check_file(path: str, fields: dict[str, str], where: dict[str, str]) -> dict[str, Any]:
    if unknown := fields.keys() - Fields.model_fields.keys():
        raise InputError(f"--field: {min(unknown)} is not a role; write one of {_ROLES}")
    named = {
        role: None if (role, name) == ("input", "null") else name for role, name in fields.items()
    }
    release = Release(Outputs(path=path, fields=Fields.model_validate(named), where=where), Path())
    with reading_outputs() as progress:
        for _ in release.scan(progress):
            pass
    return _findings(preview_of(release), detect_origin(os.environ, Path()).is_public)


def _check_project(project: Project) -> dict[str, Any]:
    config = project.config
    release = open_release(config, project.folder)
    with reading_outputs() as progress:
        pool = pool_of(release, config, project.folder, progress)
    draw = preflight(project, pool)
    sizes = Counter(item.slice for item in draw.items)
    slices = {name: sizes[name] for name in (Slice.REGRESSION, Slice.EDGE_CASES, Slice.DOUBTFUL)}
    return _findings(preview_of(release), project.withholds_text) | {
        "config": str(project.path),
        "slices": slices | {Slice.RANDOM: draw.pool},
        "judged": None if pool.judge is None else int(np.isfinite(pool.judge).sum()),
        "questions": [
            {"id": question.id, "ask": question.ask, "answers": list(question.answers)}
            for question in config.rubric.asked
        ],
        "rules": [*rules_in_words(config), *rubric_change(project)],
    }


def _findings(preview: Preview, is_withheld: bool) -> dict[str, Any]:
    found = {name: value for name, value in vars(preview).items() if name != "first"}
    if is_withheld:
        return found | {"first": None, "first_failure": "", "notes": [*preview.notes, _WITHHELD]}
    return found | {"first": _described(preview.first)}


def _described(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "input": as_text(item.input),
        "messages": None if isinstance(item.input, str) else [asdict(t) for t in item.input],
        "context": dict(item.context),
        "output": item.output,
        "baseline": item.baseline,
    }


def _paragraphs(found: dict[str, Any]) -> list[str]:
    count, first = found["items"], found["first"]
    summary = [f"{found['source']}: {count:,} output{'s' * (count != 1)} ({found['title']})."]
    if slices := found.get("slices"):
        summary.insert(0, f"{found['config']} is ready for `gate run`.")
        summary.append(
            f"Slices: {slices['regression']:,} regression, {slices['edge_cases']:,} edge cases, "
            f"and {slices['random']:,} others to sample at random."
        )
    if found["failed"]:
        summary.append(f"Failed generations: {found['failed']:,}. Each counts as a failed item.")
    if found["first_failure"]:
        summary.append(f"The first is at {one_line(found['first_failure'], 400)}")
    if found.get("judged"):
        summary.append(f"The judge has scored {found['judged']:,} of them. Raters never see it.")
    if offer := found["judge_offer"]:
        summary.append(
            "The file has automatic scores, which can save ratings. To use them, add "
            f"`fields: {{judge: {one_line(offer)}}}` under outputs."
        )
    questions = [f"{q['ask']} ({', '.join(q['answers'])})" for q in found.get("questions", ())]
    return [
        "\n".join([*summary, *found["notes"]]),
        *(_as_rater_sees(first) if first else []),
        _block("Questions", "\n".join(questions)) if questions else "",
        "\n".join(found.get("rules", ())),
    ]


def _as_rater_sees(first: dict[str, Any]) -> list[str]:
    parts = [("Input", first["input"])] if first["input"] else []
    parts += first["context"].items()
    if first["baseline"] is None:
        parts.append(("Output", first["output"]))
    else:
        parts += [("Output (as side A or B)", first["output"])]
        parts += [("Baseline (as the other side)", first["baseline"])]
    heading = f"What a rater sees of item {one_line(first['id'])}:"
    return [heading, *(_block(title, _shortened(text)) for title, text in parts)]


def _shortened(text: str) -> str:
    if (rest := len(text) - _SHOWN_CHARACTERS) <= 0:
        return text or "(empty)"
    return f"{text[:_SHOWN_CHARACTERS]}… ({rest:,} more characters, which raters see)"


def _block(title: str, text: str) -> str:
    return "\n".join([title, *(f"  | {line}".rstrip() for line in text.split("\n"))])
