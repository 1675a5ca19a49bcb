"""From posts or tables to the design matrix (section 3.5)."""
