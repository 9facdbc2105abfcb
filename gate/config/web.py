"""Settings of the `web` backend."""

from typing import Literal

from gate.config.values import EnvironmentVariable, Section, Url


class WebSettings(Section):
    type: Literal["web"]
    """The gate's own rating page."""
    url: Url | None = None
    """A shared `gate serve`. Without it, `gate run` starts a server on this machine."""
    token_env: EnvironmentVariable = "GATE_SERVER_TOKEN"
    """The environment variable that holds the shared server's token."""
