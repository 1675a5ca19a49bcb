"""The `undershare` command. Only the chosen subcommand is imported, so that it starts at once."""

import argparse
import atexit
import gc
import sys
from importlib import import_module

from undershare import console

_EVERYDAY = {
    "check": "what a post reveals, and who may see it",
    "audit": "a report on a table of posts, or on a platform's export",
    "redact": "a copy of a table, a text or an export, without what it reveals",
    "minimize": "cut applications down to the fields that prove their benefits",
    "norms": "keep your groups and decisions, and show the norms learned from them",
    "serve": "check as you type and fill in forms in the browser, or over HTTP",
}
_THROUGH_HYDRA = {
    "train": "train a model; takes Hydra overrides, as train.py does",
    "evaluate": "score a model; takes Hydra overrides, as evaluate.py does",
}
_EXAMPLES = """\
examples:
  undershare check "signed off sick again, it's the migraines"
  undershare audit twitter-archive.zip -o report.html
  undershare redact tickets.csv -o clean.csv
  undershare minimize rules.yaml applications.csv -o forms.csv
  undershare train data.path=posts.csv output=my-model"""


@console.reported()
def main() -> None:
    commands = _EVERYDAY | _THROUGH_HYDRA
    listing = "\n".join(f"  {name:<10}{purpose}" for name, purpose in commands.items())
    parser = argparse.ArgumentParser(
        prog="undershare",
        description=f"Share less personal data.\n\ncommands:\n{listing}",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=commands, metavar="COMMAND", help="see COMMAND --help")
    name = parser.parse_args(sys.argv[1:2]).command
    del sys.argv[1]
    _collect_garbage_less_often()
    if name in _THROUGH_HYDRA:
        import_module("undershare.cli.launch").run(name)
    else:
        _run_everyday(name)


def _collect_garbage_less_often() -> None:
    """Importing PyTorch makes a million lasting objects. Rescanning them is a tenth of a run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _run_everyday(name: str) -> None:
    """A module of `undershare.cli` has `configure(parser)` and `run(arguments)`."""
    command = import_module(f"undershare.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"undershare {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.configure(parser)
    arguments = parser.parse_args()
    console.prepare()
    command.run(arguments)
