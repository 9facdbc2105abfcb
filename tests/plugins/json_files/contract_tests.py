import json

import pytest
from gate_json_files import JsonFiles

from gate.backends import Surroundings
from gate.backends.contract import BackendContract
from gate.config.backends import PluginSettings


class Harness:
    raters = ("ana", "ben", "cy")

    def __init__(self, folder):
        self.folder = folder

    def connect(self, brief, memo):
        settings = PluginSettings(type="json_files", path="tasks")
        return JsonFiles(settings, brief, Surroundings(self.folder), memo)

    def rate_next(self, backend, rater, answers, note):
        tasks = {path: json.loads(path.read_bytes()) for path in backend.folder.glob("*.json")}
        for path, task in sorted(tasks.items(), key=lambda pair: pair[1]["position"]):
            if task["rater"] == rater and "answers" not in task:
                skip = {backend.brief.rubric.asked[0].id: "skip"}
                path.write_text(json.dumps(task | {"answers": answers or skip, "note": note}))
                return tuple(task["outputs"])
        return None


class TestJsonFiles(BackendContract):
    @pytest.fixture
    def harness(self, tmp_path):
        return Harness(tmp_path)
