"""A small plug-in: each task is a JSON file, to which its rater adds `answers`."""

import json
from dataclasses import asdict

from pydantic import BaseModel

from gate.backends import Backend
from gate.backends.registry import read_settings
from gate.model import Access, Pace, Submission


class Settings(BaseModel):
    path: str


class JsonFiles(Backend):
    pace = Pace.BATCHES

    @classmethod
    def validate(cls, settings, surroundings):
        read_settings(settings, Settings)

    @property
    def folder(self):
        path = read_settings(self.settings, Settings).path
        return self.surroundings.folder / path / self.brief.round

    def open(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "CLOSED").unlink(missing_ok=True)
        return Access(str(self.folder))

    def read(self):
        files = {path: json.loads(path.read_bytes()) for path in sorted(self.folder.glob("*.json"))}
        return [
            Submission(path.stem, sent["rater"], path.name, sent["answers"], sent.get("note", ""))
            for path, sent in files.items()
            if "answers" in sent
        ]

    def ensure(self, tasks):
        for task in tasks:
            path = self.folder / f"{task.id}.json"
            if not path.exists():
                work = {"rater": task.raters[0], "position": task.position}
                path.write_text(json.dumps(work | asdict(task.card)))

    def close(self):
        (self.folder / "CLOSED").touch()
