"""Rounds, kept between runs."""

from gate.store.rounds import Rounds, Store

__all__ = ["Rounds", "Store"]
