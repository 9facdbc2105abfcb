"""GitHub: the job that the gate runs in, its REST API, and comments that are posted once."""
