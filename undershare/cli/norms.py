"""Keep your groups and sharing decisions in one private file, and learn your norms from them.

examples:
  undershare norms import-groups contacts.vcf
  undershare norms circle Work outsiders
  undershare norms record --about Carol --with day=weekend --to everyone --not Bob
  undershare norms record --text "signed off sick again" --to Family --not Work
  undershare norms rules
  undershare norms advise --about Carol --with day=weekend location=concert
"""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from datetime import date, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from undershare.console import printable

_NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
_CIRCLES = ("family", "close_friends", "casual_friends", "outsiders")


def configure(parser: ArgumentParser) -> None:
    where: dict[str, Any] = {"type": Path, "metavar": "FILE", "help": "default: norms.db"}
    parser.add_argument("-r", "--repository", default=Path("norms.db"), **where)
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, purpose: str) -> ArgumentParser:
        chosen = actions.add_parser(name, help=purpose, description=purpose)
        chosen.add_argument("-r", "--repository", default=SUPPRESS, **where)
        return chosen

    sub = action("import-groups", "bring groups in, or in step with a newer export")
    sub.add_argument("file", type=Path, help="a table, .circles, .vcf, or Mastodon or Google CSV")
    sub = action("import-history", "bring past decisions in")
    sub.add_argument("file", type=Path, help="a table or JSON Lines")
    sub.add_argument("--ignore", **_NAMES, help="columns that are no attributes")
    sub.add_argument("--dates", choices=("dmy", "mdy"), help="how to read 01/02/2024")
    sub.add_argument("--overwrite", action="store_true", help="replace other posts of the same id")
    _add_detector(sub)
    action("groups", "show the groups, with their circles")
    for name, purpose in (("join", "put people in a group"), ("leave", "take people out of one")):
        sub = action(name, purpose)
        sub.add_argument("group")
        sub.add_argument("people", nargs="+", metavar="person")
    sub = action("circle", "say which of the survey's circles a group is, for `undershare check`")
    sub.add_argument("group")
    sub.add_argument("circle", type=_word, choices=(*_CIRCLES, "none"))

    sub = action("record", "record a decision, and relearn if it contradicts the rules")
    _add_post(sub, "people, groups or `everyone`, who got the post")
    sub.add_argument("--not", dest="hidden", **_NAMES, help="those from whom it was hidden")
    sub.add_argument("--id", help="a name for the post")
    sub = action("advise", "say whom to remove from a post's audience, and why")
    _add_post(sub, "people or groups; by default everyone")
    sub.set_defaults(when="now")
    sub.add_argument("--json", action="store_true", help="print one JSON object")
    action("history", "show the recorded posts")

    sub = action("rules", "show the rules")
    form = sub.add_mutually_exclusive_group()
    form.add_argument("--support", action="store_true", help="list each supporting decision")
    form.add_argument("--asp", action="store_true", help="print a program for clingo")
    sub = action("add-rule", "state a rule of your own")
    sub.add_argument("--about", default="me", metavar="GROUP", help="by default, your own posts")
    sub.add_argument("--not", dest="hidden", required=True, metavar="GROUP", help="to hide from")
    _add_attributes(sub)
    action("remove-rule", "withdraw a rule of your own").add_argument("number", type=int)
    action("unexplained", "list the decisions that go against the rules")
    sub = action("exception", "leave a post, or its decisions for some people, out of learning")
    sub.add_argument("post", help="its id")
    sub.add_argument("people", nargs="*", metavar="person")
    sub.add_argument("--undo", action="store_true", help="count them again")
    action("question", "ask the question whose answer would teach the most")
    action("repairs", "suggest changes to the groups")
    sub = action("settings", "show or change how rules are learned")
    sub.add_argument("--max-conditions", type=int, metavar="N", help="in a rule; 0 for any number")
    sub.add_argument("--time-limit", type=float, metavar="SECONDS")
    sub.add_argument("--leak-cost", type=int, metavar="N")
    sub.add_argument("--block-cost", type=int, metavar="N")
    sub.add_argument("--condition-cost", type=int, metavar="N", help="try 1 for a noisy history")
    what = action("erase", "remove a person or a post for good")
    either = what.add_mutually_exclusive_group(required=True)
    either.add_argument("--person", metavar="NAME")
    either.add_argument("--post", metavar="ID")


def run(arguments: Namespace) -> None:
    actions = import_module("undershare.cli.norms_actions")
    for line in getattr(actions, arguments.action.replace("-", "_"))(arguments):
        print(line if line.isprintable() else printable(line))


def _add_post(parser: ArgumentParser, recipients: str) -> None:
    parser.add_argument("--about", **_NAMES, help="whom the post is about; by default `me`")
    _add_attributes(parser)
    parser.add_argument("--text", help="the post, to find its aspects; it is not stored")
    parser.add_argument(
        "--when", type=_moment, help="`now` (advise's default), or as 2024-05-04T21:30"
    )
    parser.add_argument("--to", **_NAMES, help=recipients)
    _add_detector(parser)


def _add_attributes(parser: ArgumentParser) -> None:
    pairs: dict[str, Any] = _NAMES | {"metavar": "NAME=VALUE", "type": _pair}
    parser.add_argument("--with", dest="attributes", **pairs, help="repeat a name for more values")


def _add_detector(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a detector of your own")


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise ArgumentTypeError("expected NAME=VALUE, as in location=gym")
    return name, value


def _moment(text: str) -> date:
    if text == "now":
        return datetime.now()
    try:
        return (date if len(text) <= len("2024-05-04") else datetime).fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("expected `now`, 2024-05-04 or 2024-05-04T21:30") from None


def _word(text: str) -> str:
    return text.lower().replace(" ", "_").replace("-", "_")
