"""`undershare audit`: what a body of posts reveals, as a page and as a table."""
