"""Who must not see what: address books, share histories and the tasks that learn norms."""
