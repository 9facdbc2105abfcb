"""Named blobs that outlive a run."""

from collections.abc import Callable
from typing import Protocol, TypeVar

Result = TypeVar("Result")


class Blobs(Protocol):
    def read(self, name: str) -> bytes | None: ...

    def names(self, folder: str) -> list[str]: ...

    def write(self, name: str, data: bytes) -> None: ...


class Vault(Protocol):
    """One gate's stored state. A fault is a StateError, and never reads as an absent blob."""

    def describe(self, name: str) -> str:
        """Where a person would find the blob."""

    def transact(self, work: Callable[[Blobs], Result]) -> Result:
        """Runs `work` on the latest state as if nobody else were writing.

        `work` may be run again after a conflict. Its writes land whole and in order.
        """

    def view(self, work: Callable[[Blobs], Result]) -> Result:
        """Runs `work`, which only reads, on the latest state. Changes nothing."""
