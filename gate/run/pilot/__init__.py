"""`gate pilot` and `gate promote`."""
