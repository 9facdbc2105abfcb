"""What `gate agreement`, `consensus`, `export` and `raters` show."""
