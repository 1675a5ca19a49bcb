"""Keep your groups and sharing decisions in one private file, and learn your norms from them.

examples:
  undershare norms import-groups contacts.vcf
  undershare norms circle Work outsiders
  undershare norms record --about Carol --with day=weekend --to everyone --not Bob
  undershare norms record --text "signed off sick again" --to Family --not Work
  undershare norms add-rule --only Family "Close friends" --with aspect=healthcare
  undershare norms rules
  undershare norms advise --about Carol --with day=weekend location=concert
"""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import date, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from undershare.console import printable

NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
_CIRCLES = ("family", "close_friends", "casual_friends", "outsiders")

Action = Callable[[str, str], ArgumentParser]  # Adds an action, from its name and purpose.


def configure(parser: ArgumentParser) -> None:
    add_repository_option(parser)
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, purpose: str) -> ArgumentParser:
        chosen = actions.add_parser(name, help=purpose, description=purpose)
        add_repository_option(chosen, default=SUPPRESS)
        return chosen

    _add_group_actions(action)
    _add_decision_actions(action)
    _add_rule_actions(action)


def run(arguments: Namespace) -> None:
    actions = import_module("undershare.cli.norms_actions")
    act = getattr(actions, arguments.action.replace("-", "_"))
    for line in act(actions.service_for(arguments), arguments):
        print(line if line.isprintable() else printable(line))


def add_repository_option(parser: ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "-r",
        "--repository",
        type=Path,
        default=default,
        metavar="FILE",
        help="your groups and decisions; by default $UNDERSHARE_REPOSITORY, or else norms.db",
    )


def _add_group_actions(action: Action) -> None:
    sub = action("import-groups", "bring groups in, or in step with a newer export")
    formats = "a table, .circles, .vcf, or a CSV file from Google, Outlook or Mastodon"
    sub.add_argument("file", type=Path, help=formats)
    action("groups", "show the groups, with their circles")
    sub = action("add-people", "add contacts who are in no group")
    sub.add_argument("people", nargs="+", metavar="person")
    join, leave = action("join", "put people in a group"), action("leave", "take people out of one")
    for sub in (join, leave):
        sub.add_argument("group")
        sub.add_argument("people", nargs="+", metavar="person")
    join.add_argument("--new", action="store_true", help="create a group that looks mistyped")
    sub = action("circle", "say which of the survey's circles a group is, for `undershare check`")
    sub.add_argument("group")
    sub.add_argument("circle", type=_word, choices=(*_CIRCLES, "none"))
    action("repairs", "suggest changes to the groups")
    either = action("erase", "remove a person or a post for good").add_mutually_exclusive_group(
        required=True
    )
    either.add_argument("--person", metavar="NAME")
    either.add_argument("--post", metavar="ID")


def _add_decision_actions(action: Action) -> None:
    sub = action("import-history", "bring past decisions in")
    sub.add_argument("file", type=Path, help="a table or JSON Lines")
    sub.add_argument("--ignore", **NAMES, help="columns that are no attributes")
    sub.add_argument("--dates", choices=("dmy", "mdy"), help="how to read 01/02/2024")
    sub.add_argument("--overwrite", action="store_true", help="replace other posts of the same id")
    sub.add_argument("--add-people", action="store_true", help="take unknown names as new people")
    _add_detector(sub)

    sub = action("record", "record a decision, and relearn if it contradicts the rules")
    _add_post(sub)
    _add_decision(sub)
    sub.add_argument("--id", help="a name for the post")
    sub.add_argument("--note", help="a reminder of what it was, for `history`")
    sub = action("correct", "change a recorded post; what you do not give stays as it is")
    sub.add_argument("post", help="its id")
    _add_post(sub)
    _add_decision(sub)
    sub.add_argument("--without", **NAMES, help="attributes to take away")
    sub.add_argument("--note", help="a reminder of what it was, for `history`")
    sub = action("undo", "erase a recorded post, and what was learned from it")
    sub.add_argument("post", nargs="?", help="its id; by default the latest")
    sub = action("history", "show the recorded posts")
    sub.add_argument("--last", type=_positive, metavar="N", help="only the latest N")
    sub.add_argument("--people", action="store_true", help="list people instead of groups")
    sub = action("exception", "leave a post, or its decisions for some people, out of learning")
    sub.add_argument("post", help="its id")
    sub.add_argument("people", nargs="*", metavar="person")
    sub.add_argument("--undo", action="store_true", help="count them again")
    _add_decision(action("question", "ask the question whose answer would teach the most"))


def _add_rule_actions(action: Action) -> None:
    sub = action("advise", "say whom to remove from a post's audience, and why")
    _add_post(sub)
    sub.add_argument("--to", **NAMES, help="people or groups; by default everyone")
    sub.add_argument("--people", action="store_true", help="also list each person")
    sub.add_argument("--json", action="store_true", help="print one JSON object")

    form = action("rules", "show the rules").add_mutually_exclusive_group()
    form.add_argument("--support", action="store_true", help="list each supporting decision")
    form.add_argument("--asp", action="store_true", help="print a program for clingo")
    sub = action("add-rule", "state a rule of your own")
    whom = sub.add_mutually_exclusive_group(required=True)
    whom.add_argument("--not", dest="hidden", metavar="GROUP", help="hide the posts from a group")
    whom.add_argument("--only", **NAMES, help="show them only to these groups")
    whom.add_argument("--never", metavar="PERSON", help="never show them to this person")
    whom.add_argument("--always", metavar="PERSON", help="always show them to this person")
    subjects = "a group, `me` or `anyone`; by default `me`, and `anyone` for one person's rule"
    sub.add_argument("--about", metavar="GROUP", help=subjects)
    _add_attributes(sub)
    sub.add_argument("--unless", **_pairs(), help="values that exempt a post from the rule")
    sub = action("remove-rule", "drop a rule; a learned one's decisions become exceptions")
    sub.add_argument("rule", help="the number of a rule of your own, or any rule's sentence")
    action("unexplained", "list the decisions that go against the rules")

    sub = action("settings", "show or change how rules are learned")
    for option, kind, metavar, meaning in (
        ("--max-conditions", _limit, "N", "in one rule; 0 for any number"),
        ("--time-limit", float, "SECONDS", "after which unproved rules are kept"),
        ("--leak-cost", int, "N", "of letting through a post that you hid"),
        ("--block-cost", int, "N", "of blocking a post that you shared"),
        ("--condition-cost", _cost, "N", "of each condition; `auto` finds it from the history"),
        ("--only-rules", _yes_or_no, "yes|no", "`no` learns only the paper's kind of rule"),
    ):
        sub.add_argument(option, type=kind, default=SUPPRESS, metavar=metavar, help=meaning)


def _add_post(parser: ArgumentParser) -> None:
    parser.add_argument("--about", **NAMES, help="whom the post is about; by default `me`")
    _add_attributes(parser)
    parser.add_argument("--text", help="the post, to find its aspects; it is not stored")
    parser.add_argument(
        "--when", type=_moment, help="`now` (advise's default), or as 2024-05-04T21:30"
    )
    _add_detector(parser)


def _add_decision(parser: ArgumentParser) -> None:
    parser.add_argument("--to", **NAMES, help="people, groups or `everyone`, who got the post")
    parser.add_argument("--not", dest="hidden", **NAMES, help="those from whom it was hidden")


def _add_attributes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--with", dest="attributes", **_pairs(), help="`;` separates several values"
    )
    parser.add_argument("--new", action="store_true", help="accept a new value that looks mistaken")


def _add_detector(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a detector of your own")


def _pairs() -> dict[str, Any]:
    return NAMES | {"metavar": "NAME=VALUE", "type": _pair}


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


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("expected a whole number, at least 1")
    return int(text)


def _limit(text: str) -> int | None:
    return None if text == "0" else _positive(text)


def _cost(text: str) -> int | None:
    if text != "auto" and not text.isdecimal():
        raise ArgumentTypeError("expected a whole number, or `auto`")
    return None if text == "auto" else int(text)


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no", "true", "false"):
        raise ArgumentTypeError("expected yes or no")
    return text.lower() in ("yes", "true")
