"""What people read: one report model, its renderings, and the raters' guidelines."""
