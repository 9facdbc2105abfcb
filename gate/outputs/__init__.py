"""Reads users' outputs, gold items and watched files."""

from gate.outputs.gold import load_gold
from gate.outputs.pool import load_pool
from gate.outputs.watch import watch_digest

__all__ = ["load_gold", "load_pool", "watch_digest"]
