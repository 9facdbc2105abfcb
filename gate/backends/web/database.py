"""The rating server's SQLite file."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from gate.errors import BackendError

LOCAL_DATABASE = Path(".gate/server.sqlite3")
FORMAT = 1
BUSY_SECONDS = 30
_APPLICATION = int.from_bytes(b"gate")


class Database:
    """Opened on first use. Threads take turns, and a finished transaction is on the disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._turn = threading.Lock()

    def __del__(self) -> None:
        self.close()

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[sqlite3.Connection]:
        with self._turn:
            try:
                self._connection = sql = self._connection or self._connect()
                with sql:
                    sql.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                    yield sql
            except sqlite3.OperationalError as error:
                raise BackendError(f"{self.path}: {error}; fix that and try again") from None
            except sqlite3.DatabaseError as error:
                raise BackendError(f"{self.path}: {error}; restore it from a backup") from None

    def setting(self, name: str) -> str | None:
        with self.transaction(writes=False) as sql:
            row = sql.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def remember(self, **settings: str) -> None:
        with self.transaction() as sql:
            sql.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        with closing(self._open()) as sql:
            self._require_our_format(sql)
            sql.execute("PRAGMA journal_mode = WAL")
        return self._open()

    def _open(self) -> sqlite3.Connection:
        sql = sqlite3.connect(
            self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        sql.execute("PRAGMA synchronous = FULL")
        sql.execute("PRAGMA secure_delete = ON")
        return sql

    def _require_our_format(self, sql: sqlite3.Connection) -> None:
        with sql:
            sql.execute("BEGIN IMMEDIATE")
            if not sql.execute("SELECT 1 FROM sqlite_master").fetchone():
                schema = (files("gate.backends.web") / "schema.sql").read_text(encoding="utf-8")
                for statement in schema.split(";"):
                    sql.execute(statement)
                sql.execute(f"PRAGMA application_id = {_APPLICATION}")
                sql.execute(f"PRAGMA user_version = {FORMAT}")
        if sql.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise BackendError(f"{self.path}: is another program's database; name a different file")
        if sql.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise BackendError(f"{self.path}: was written by a newer gate; upgrade human-eval-gate")
