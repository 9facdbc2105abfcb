"""What stored ratings show after the fact. Nothing here bears on a verdict."""
