"""From a backend's settings to its class."""

from importlib.metadata import EntryPoint, entry_points
from typing import Any

from gate.backends.base import Backend
from gate.config.backends import BackendSettings
from gate.errors import InputError, did_you_mean

GROUP = "human_eval_gate.backends"
_BUILT_IN = {
    "sheets": "gate.backends.sheets:SheetsBackend",
    "web": "gate.backends.web:WebBackend",
    "github": "gate.backends.github:GitHubBackend",
    "label_studio": "gate.backends.label_studio:LabelStudioBackend",
}


def backend_class(settings: BackendSettings) -> type[Backend[Any]]:
    name = settings.type
    if name in _BUILT_IN:
        entry = EntryPoint(name, _BUILT_IN[name], GROUP)
    elif name in (installed := entry_points(group=GROUP)).names:
        entry = installed[name]
    else:
        known = [*_BUILT_IN, *installed.names]
        advice = did_you_mean(name, known) or f"; write one of {', '.join(known)}"
        raise InputError(f"backend.type is {name}, which is not installed{advice}")
    loaded: type[Backend[Any]] = entry.load()
    return loaded
