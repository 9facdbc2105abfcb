"""Settings of the `label_studio` backend."""

from typing import Literal

from gate.config.values import EnvironmentVariable, Section, Url


class LabelStudioSettings(Section):
    type: Literal["label_studio"]
    """A Label Studio server."""
    url: Url
    """The server's address, as raters reach it too."""
    token_env: EnvironmentVariable = "LABEL_STUDIO_TOKEN"
    """The environment variable that holds a personal access token or a legacy token."""
