"""The config: one pydantic model, parsed from YAML."""

from gate.config.questions import Question
from gate.config.root import Config
from gate.config.rubric import AnswerError, Rubric

__all__ = ["AnswerError", "Config", "Question", "Rubric"]
