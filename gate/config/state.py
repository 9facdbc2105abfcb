"""Where rounds are kept between runs."""

import re
from typing import Literal, Self

from pydantic import model_validator

from gate.config.values import EnvironmentVariable, Section, Word, fault

SECRET_VARIABLE = "GATE_SECRET"


class State(Section):
    type: Literal["auto", "local", "git"] = "auto"
    """`auto` is an encrypted git ref in CI or with the `github` backend, and otherwise `.gate`."""
    remote: Word = "origin"
    """The git remote that holds the ref."""
    refs: Word = "refs/gate"
    """Each gate's ref is under this prefix."""
    secret_env: EnvironmentVariable = SECRET_VARIABLE
    """The environment variable that holds the key to the ref."""

    @model_validator(mode="after")
    def _names_a_prefix_of_its_own(self) -> Self:
        is_prefix = re.fullmatch(r"refs(/[\w-]+)+", self.refs, re.ASCII)
        if not is_prefix or self.refs in ("refs/heads", "refs/tags"):
            raise fault(f"is {self.refs}; write a prefix such as refs/heads/gate-state", "refs")
        return self
