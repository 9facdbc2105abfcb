"""Checks requests and replies against GitHub's OpenAPI description, where that is installed."""

from functools import cache
from pathlib import Path

import orjson
from jsonschema import Draft7Validator

TOOLS = Path(__file__).parents[2] / ".ci/tools"
FILE = TOOLS / "api.github.com.json"
_FILLERS = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}


@cache
def load():
    return Description(orjson.loads(FILE.read_bytes())) if FILE.is_file() else None


class Description:
    def __init__(self, document):
        self.document = document
        self.validators = {}

    def request_faults(self, method, template, query, body):
        operation = self._operation(method, template)
        declared = [self._follow(parameter) for parameter in operation.get("parameters", [])]
        schemas = {p["name"]: self._follow(p["schema"]) for p in declared if p["in"] == "query"}
        faults = [f"no parameter {name}" for name in query if name not in schemas]
        faults += [
            f"{name} cannot be {value}"
            for name, value in query.items()
            if value not in schemas.get(name, {}).get("enum", [value])
        ]
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            faults += self._faults((method, template), schema, body)
        return faults

    def reply(self, method, template, status, body):
        """The body with the required fields that the fake has no use for, and its faults."""
        responses = self._operation(method, template)["responses"]
        if str(status) not in responses:
            return body, [f"{status} is not a listed response"]
        content = self._follow(responses[str(status)]).get("content", {})
        if "application/json" not in content:
            return body, []
        schema = content["application/json"]["schema"]
        body = self._complete(schema, body)
        return body, self._faults((method, template, status), schema, body)

    def _operation(self, method, template):
        return self.document["paths"]["/repos/{owner}/{repo}" + template][method.lower()]

    def _faults(self, key, schema, value):
        if key not in self.validators:
            self.validators[key] = Draft7Validator(self._plain(schema))
        errors = self.validators[key].iter_errors(value)
        return [f"{error.json_path}: {error.message[:200]}" for error in errors]

    def _follow(self, node):
        while "$ref" in node:
            _, _, group, name = node["$ref"].split("/")
            node = self.document["components"][group][name]
        return node

    def _plain(self, schema):
        """As JSON Schema, and closed, so that a made-up field is a fault."""
        schema = self._follow(schema)
        plain = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
        if schema.get("properties"):
            plain["properties"] = {k: self._plain(v) for k, v in schema["properties"].items()}
            plain["additionalProperties"] = False
        if "items" in schema:
            plain["items"] = self._plain(schema["items"])
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            plain["anyOf"] = [self._plain(choice) for choice in choices]
        return {"anyOf": [{"type": "null"}, plain]} if schema.get("nullable") else plain

    def _complete(self, schema, value):
        schema = self._follow(schema)
        if isinstance(value, list):
            return [self._complete(schema["items"], entry) for entry in value]
        if not isinstance(value, dict):
            return value
        fields = schema.get("properties", {})
        given = {k: self._complete(fields.get(k, {}), v) for k, v in value.items()}
        required = [name for name in schema.get("required", []) if name not in given]
        return given | {name: self._filler(fields[name]) for name in required}

    def _filler(self, schema):
        schema = self._follow(schema)
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        return _FILLERS.get(schema.get("type"), self._complete(schema, {}))
