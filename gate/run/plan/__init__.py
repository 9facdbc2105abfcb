"""`gate plan` and `gate judge`."""
