"""The gate in GitHub Actions: the job that asks for a verdict, and the collector that ends it."""
