"""`python -m undershare` is the `undershare` command."""

from undershare.cli.main import main

main()
