"""Each fatal error and its exit code."""

from collections.abc import Iterable
from difflib import get_close_matches


class GateError(Exception):
    """An error whose message names the place, the cause and the way out."""

    exit_code = 5


class InputError(GateError):
    """Bad config, input or usage."""

    exit_code = 2


class BackendError(GateError):
    """A backend or GitHub could not be reached, or refused."""


class StateError(GateError):
    """The stored rounds could not be read or written."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to a message, or nothing if no known word is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""
