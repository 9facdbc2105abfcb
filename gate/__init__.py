"""A release gate for LLM products in which people have the last word. See `gate.api`."""
