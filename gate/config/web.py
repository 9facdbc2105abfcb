"""Settings of the `web` backend."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gate.config.values import EnvironmentVariable, Section, Url, Word, fault

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8377
TOKEN_VARIABLE = "GATE_SERVER_TOKEN"


class WebSettings(Section):
    type: Literal["web"]
    """The gate's own rating page."""
    url: Url | None = None
    """A shared `gate serve`. Without it, `gate run` starts a server on this machine."""
    token_env: EnvironmentVariable = TOKEN_VARIABLE
    """The environment variable that holds the shared server's token."""
    host: Word = LOOPBACK
    """Without `url`: the address to listen on. 0.0.0.0 lets in your network, unencrypted."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Without `url`: the port. The default is the last one used, or 8377, or any that is free."""

    @model_validator(mode="after")
    def _names_one_server(self) -> Self:
        if self.url and (self.host != LOOPBACK or self.port):
            raise fault("names a shared server, so host and port do nothing; remove them", "url")
        return self
