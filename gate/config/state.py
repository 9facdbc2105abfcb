"""Where rounds are kept between runs."""

from typing import Literal

from gate.config.values import EnvironmentVariable, Section, Word


class State(Section):
    type: Literal["auto", "local", "git"] = "auto"
    """`auto` is an encrypted git ref in CI, and the `.gate` folder anywhere else."""
    remote: Word = "origin"
    """The git remote that holds the ref."""
    secret_env: EnvironmentVariable = "GATE_SECRET"
    """The environment variable that holds the key to the ref."""
