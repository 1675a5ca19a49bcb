"""One way in and one way out for any table."""
