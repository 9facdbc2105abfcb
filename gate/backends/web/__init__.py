"""The gate's own rating page: a queue in a database here, or on a shared `gate serve`."""

from gate.backends.web.backend import WebBackend

__all__ = ["WebBackend"]
