"""Where the outputs are, and which fields of them to read."""

from typing import Any

from pydantic import model_validator

from gate.config.values import Section, Word, Words


class Fields(Section):
    id: Word = "id"
    """Names each item."""
    input: Word | None = "input"
    """Text or a list of chat messages; null if there is none."""
    output: Word = "output"
    """What the model wrote."""
    baseline: Word = "baseline"
    """The earlier output, for a pairwise question."""
    judge: Word | None = None
    """An automatic score, used to need fewer ratings. Raters never see it."""
    tags: Word = "tags"
    """Labels that `sample` can select by."""


class Outputs(Section):
    path: Word
    """The file of outputs."""
    format: Word | None = None
    """Detected from the file unless given."""
    fields: Fields = Fields()
    """The names of the fields to read."""
    show: Words = ()
    """Further fields that raters see, such as retrieved context."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value
