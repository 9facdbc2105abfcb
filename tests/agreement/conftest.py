from pathlib import Path

import pytest


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="r.csv", encoding="utf-8"):
        Path(name).write_bytes(text.encode(encoding))
        return Path(name)

    return save
