"""A project on a Label Studio server for each round."""

from gate.backends.label_studio.backend import LabelStudioBackend

__all__ = ["LabelStudioBackend"]
