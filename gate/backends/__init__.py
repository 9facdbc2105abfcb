"""Translation to and from the places where people rate."""

from gate.backends.base import Backend, Surroundings

__all__ = ["Backend", "Surroundings"]
