"""The JSON Schema that editors use to complete and check a config."""

from typing import Any

from gate.config.descriptions import descriptions
from gate.config.root import Config
from gate.config.values import Section

_SCALAR = ["string", "number", "boolean"]
_SHORTHANDS = {
    "Outputs": {"type": "string"},
    "Selection": {"type": [*_SCALAR, "array", "null"], "items": {"type": _SCALAR}},
    "MeanScores": {"type": ["number", "null"]},
    "PluginSettings": {"type": "string"},
}


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    sections = schema["$defs"]
    for model in Section.__subclasses__():
        section = schema if model is Config else sections.get(model.__name__)
        for key, text in descriptions(model).items() if section else ():
            section["properties"][key]["description"] = text
    backend = schema["properties"]["backend"]
    backend["anyOf"] = backend.pop("oneOf")
    sections["PluginSettings"]["properties"]["type"]["not"] = {
        "enum": [
            section["properties"]["type"]["const"]
            for name, section in sections.items()
            if name.endswith("Settings") and name != "PluginSettings"
        ]
    }
    for name, shorthand in _SHORTHANDS.items():
        sections[name] = {"anyOf": [sections[name], shorthand]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
