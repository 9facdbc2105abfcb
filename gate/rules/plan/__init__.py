"""What rounds cost, and what a judge saves. Nothing here bears on a verdict."""
