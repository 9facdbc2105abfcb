"""Joins the rules to the outside: load or open a round, read, decide, save, hand out work."""
