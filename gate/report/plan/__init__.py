"""What `gate plan` and `gate judge` show."""
