"""What `gate pilot` shows and `gate promote` writes."""
