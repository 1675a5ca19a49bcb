"""A DMN model as rules: each input is a field, each decision a concept, each outcome a label."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules.compiler import Compiler
from minexp.rules.decision_tables import DecisionTable, Output
from minexp.rules.definitions import Definitions, located
from minexp.rules.expressions import (
    Among,
    Constant,
    Expression,
    Kind,
    Name,
    Quoted,
    Span,
    Value,
    joined,
)
from minexp.rules.feel import Feel, Function, Meaning, Scope, plain
from minexp.rules.fields import Field
from minexp.rules.logic import AtomicRule, Predicate
from minexp.rules.rule_file import MAX_BYTES
from minexp.rules.syntax import parse_rule
from minexp.rules.words import spelled_number

_KINDS: dict[str, Kind] = {"string": "text", "boolean": "yes/no", "date": "date"}
_KINDS |= dict.fromkeys(("number", "integer", "long", "double"), "number")
_NOT_LOGIC = {"description", "extensionElements", "variable", "question", "allowedAnswers"}
_NOT_LOGIC |= {"parameter", "formalParameter", "supportedObjective", "usingProcess", "usingTask"}
_NOT_LOGIC |= {"impactedPerformanceIndicator", "decisionMaker", "decisionOwner"}
_SUBJECT = Name("?")


def read_dmn(path: Path) -> tuple[dict[str, list[AtomicRule]], Definitions]:
    if path.stat().st_size > MAX_BYTES:
        raise MinExpError("the file is past the limit of 16 MiB")
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise MinExpError(f"not valid XML: {error}") from None
    for element in root.iter():  # Each version of DMN has its own namespace.
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "definitions" or root.find("decision") is None:
        raise MinExpError("this is not a DMN model with decisions")
    if (imported := root.find("import")) is not None:
        raise MinExpError(f"importing another model is not supported: {_name(imported)!r}")
    try:
        return _Model(root).rules()
    except RecursionError:
        raise MinExpError("its decisions nest too deeply, or depend on themselves") from None


class _Model:
    def __init__(self, root: Element) -> None:
        self._types = {_name(item): item for item in root.findall("itemDefinition")}
        self._decisions = {own.get("id", _name(own)): own for own in root.findall("decision")}
        self._fields: dict[str, Field] = {}
        self._listed: dict[str, set[tuple[str, ...]]] = defaultdict(set)  # by tables, for a field
        self._concepts: dict[str, Expression] = {}
        self._decided: dict[Element, Meaning] = {}
        self._list_labels: dict[str, list[AtomicRule]] = {}
        self._functions: Scope = {
            _name(own): partial(self._function, own)
            for own in root.findall("businessKnowledgeModel")
        }
        self._inputs: Scope = {
            _name(own): partial(self._input, _name(own), own.find("variable"))
            for own in root.findall("inputData")
        }

    def rules(self) -> tuple[dict[str, list[AtomicRule]], Definitions]:
        for decision in self._decisions.values():
            self._decision(decision)
        for name, lists in self._listed.items():
            if len(lists) == 1 and not self._fields[name].values:
                self._fields[name] = Field(name, "text", values=lists.pop())
        if alike := self._concepts.keys() & self._fields.keys():
            raise MinExpError(f"{min(alike)!r} is both a decision and an input")
        definitions = Definitions(self._fields, {}, self._concepts, names_labels=True)
        compiler, rules = Compiler({}, definitions), {}
        for name in self._concepts:
            for value in _outcomes(compiler, name):
                rules[_label(name, value)] = [AtomicRule.of([Predicate(name, "=", value)])]
        if not (rules := rules | self._list_labels):
            names = ", ".join(map(repr, self._concepts))
            raise MinExpError(f"no decision has outcomes that can be listed as labels: {names}")
        return rules, definitions

    def _decision(self, decision: Element) -> Meaning | None:
        """None for a table that gives a list."""
        if decision in self._decided:
            return self._decided[decision]
        scope = {**self._inputs, **self._functions}
        for required in decision.iterfind("informationRequirement/requiredDecision"):
            scope |= self._names_of(required.get("href", "").rpartition("#")[2])
        name = _name(decision)
        with located(f"decision {name!r}"):
            logic = _logic(decision)
            if logic.tag == "decisionTable" and (table := self._table(logic, scope)).gives_a_list:
                for output in table.outputs:
                    own = f"{name}.{output.name}" if len(table.outputs) > 1 else name
                    for entry, condition in table.members(output).items():
                        self._list_labels[_label(own, entry.value)] = parse_rule(str(condition))
                return None
            self._decided[decision] = self._named(name, self._meaning(logic, scope))
        return self._decided[decision]

    def _names_of(self, identifier: str) -> Scope:
        """A required decision goes by its variable. Camunda's models use its outputs' names."""
        if identifier not in self._decisions:
            raise MinExpError(f"there is no decision with the id {identifier!r}")
        decision = self._decisions[identifier]

        def value(output: str | None = None) -> Meaning:
            if (meaning := self._decision(decision)) is None:
                raise MinExpError(f"using the list that {_name(decision)!r} gives is not supported")
            return meaning[output] if output and isinstance(meaning, dict) else meaning

        outputs = [_name(own) for own in decision.iterfind("decisionTable/output")]
        scope: dict[str, Callable[[], Meaning]] = {
            name: partial(value, name) for name in outputs if name not in self._inputs
        }
        variables = map(_name, [decision, *decision.findall("variable")])
        return scope | dict.fromkeys([identifier, *variables], value)

    def _named(self, name: str, meaning: Meaning) -> Meaning:
        """Make it a concept, or each of its members one."""
        if isinstance(meaning, dict):
            return {member: self._named(f"{name}.{member}", x) for member, x in meaning.items()}
        if name in self._concepts:
            raise MinExpError("two decisions have this name")
        self._concepts[name] = plain(meaning)
        return Name(name)

    def _function(self, model: Element) -> Meaning:
        logic = model.find("encapsulatedLogic")
        if logic is None or logic.get("kind", "FEEL") != "FEEL":
            raise MinExpError(f"{_name(model)!r} is not written in FEEL, and is not supported")

        def apply(arguments: dict[str, Meaning]) -> Meaning:
            with located(f"in {_name(model)!r}"):
                return self._meaning(_logic(logic), {**self._functions, **_as_scope(arguments)})

        return Function([_name(own) for own in logic.findall("formalParameter")], apply)

    def _meaning(self, logic: Element, scope: Scope) -> Meaning:
        if logic.tag == "literalExpression":
            return self._feel(logic, scope).expression()
        if logic.tag == "decisionTable":
            table = self._table(logic, scope)
            values: dict[str, Meaning] = {x.name: table.value(x) for x in table.outputs}
            return values if len(table.outputs) > 1 else table.value(table.outputs[0])
        if logic.tag == "invocation":
            function = self._meaning(_logic(logic), scope)
            arguments = {
                _name(own.find("parameter")): self._meaning(_logic(own), scope)
                for own in logic.findall("binding")
            }
            if not isinstance(function, Function) or arguments.keys() != set(function.parameters):
                raise MinExpError("an invocation must bind each parameter of a knowledge model")
            return function.apply(arguments)
        if logic.tag != "context":
            raise MinExpError(f"the boxed expression <{logic.tag}> is not supported")
        entries: dict[str, Meaning] = {}
        for entry in logic.findall("contextEntry"):
            meaning = self._meaning(_logic(entry), {**scope, **_as_scope(entries)})
            if entry.find("variable") is None:
                return meaning
            entries[_name(entry.find("variable"))] = meaning
        return entries

    def _table(self, table: Element, scope: Scope) -> DecisionTable:
        columns = [self._input_column(own, scope) for own in table.findall("input")]
        rows, heads = table.findall("rule"), table.findall("output")
        conditions = []
        for number, row in enumerate(rows, 1):
            with located(f"rule {number}"):
                entries = row.findall("inputEntry")
                if (len(entries), len(row.findall("outputEntry"))) != (len(columns), len(heads)):
                    raise MinExpError("it does not have an entry for each column")
                tests = [
                    self._feel(x, scope).tests(y)
                    for x, (y, _) in zip(entries, columns, strict=True)
                ]
            conditions.append(joined("and", [test for test in tests if test != Constant(True)]))
        if not heads:
            raise MinExpError("the table has no output")
        allowed = joined("and", [condition for _, condition in columns if condition])
        outputs = [self._output(head, index, rows, scope) for index, head in enumerate(heads)]
        policy, aggregation = table.get("hitPolicy", "UNIQUE"), table.get("aggregation", "")
        aggregation = aggregation if policy == "COLLECT" else ""
        return DecisionTable(policy, aggregation, conditions, outputs, allowed)

    def _input_column(self, column: Element, scope: Scope) -> tuple[Expression, Expression | None]:
        """The input, and if it is a field with listed values, the condition that it is in them."""
        expression = column.find("inputExpression")
        subject = plain(self._feel(expression, scope).expression())
        if not isinstance(subject, Name) or subject.name in self._concepts:
            return subject, None
        if subject.name not in self._fields:
            self._input(subject.name, expression)
        if not _text(listed := column.find("inputValues")):
            return subject, None
        own = self._restricted(self._fields.get(subject.name), listed)
        if own and own.values:
            self._listed[own.name].add(tuple(sorted(own.values)))
        return subject, self._allowed(listed, subject)

    def _output(self, head: Element, index: int, rows: list[Element], scope: Scope) -> Output:
        def value(element: Element | None) -> Expression:
            return (
                plain(self._feel(element, scope).expression()) if _text(element) else Constant(None)
            )

        listed = self._allowed(head.find("outputValues"), _SUBJECT)
        values = listed.items if isinstance(listed, Among) else ()
        return Output(
            _name(head) or head.get("label", str(index + 1)),
            [value(row.findall("outputEntry")[index]) for row in rows],
            [Constant(value) for value in values if not isinstance(value, Span)],
            value(head.find("defaultOutputEntry")),
        )

    def _input(self, name: str, typed: Element | None) -> Meaning:
        """A field, or for a structure a context of fields such as `Applicant.Age`."""
        allowed = None
        while typed is not None:
            if typed.get("isCollection") == "true":
                return {}
            if components := typed.findall("itemComponent"):
                return {_name(x): self._input(f"{name}.{_name(x)}", x) for x in components}
            allowed = typed.find("allowedValues") if allowed is None else allowed
            reference = (typed.get("typeRef") or typed.findtext("typeRef", "")).strip()
            reference = reference.rpartition(":")[2]
            if reference in _KINDS and name not in self._fields:
                own = Field(name, _KINDS[reference])
                self._fields[name] = self._restricted(own, allowed) or own
            following = self._types.get(reference)
            typed = None if following is typed else following
        return Name(name)

    def _restricted(self, own: Field | None, allowed: Element | None) -> Field | None:
        """The field with the values or the closed range that are listed for it."""
        match own, self._allowed(allowed, _SUBJECT):
            case Field(kind="text"), Among(_, tuple(items)):
                return replace(own, values=tuple(map(str, items)))
            case Field(kind="number"), Among(_, (Span(float(low), float(high)),)):
                return replace(own, low=low, high=high)
        return None

    def _allowed(self, element: Element | None, subject: Expression) -> Expression:
        text = ",".join(x for x in _text(element).split(",") if x.strip() != "null")
        return Feel(text, {}, self._unknown).tests(subject)

    def _feel(self, element: Element | None, scope: Scope) -> Feel:
        language = "" if element is None else element.get("expressionLanguage", "")
        if language and "feel" not in language.lower():
            raise MinExpError(f"the expression language {language!r} is not supported")
        return Feel(_text(element), scope, self._unknown)

    def _unknown(self, name: str) -> Meaning:
        """A model without input data, as Camunda's often are, names its fields as it goes."""
        first = name.partition(".")[0]
        if first in self._fields or first in self._concepts:
            if first != name:
                raise MinExpError(f"the property {name!r} is not supported")
        elif any(map(self._is_typed, self._inputs)) and first not in self._inputs:
            raise MinExpError(f"the name {name!r} is not known{near_match(name, self._inputs)}")
        return Name(name)

    def _is_typed(self, name: str) -> bool:
        return self._inputs[name]() != Name(name) or name in self._fields


def _outcomes(compiler: Compiler, name: str) -> Iterator[Value]:
    """Nothing for a decision, such as an amount of money, that can have too many values."""
    amount = compiler.value(Name(name))
    numbers: set[Fraction] = compiler.algebra.outcomes(amount) or set()
    for number in sorted(numbers):
        if amount.kind == "text":
            yield Quoted(compiler.gates.spellings[int(number)])
        elif amount.kind == "date":
            yield date.fromordinal(int(number))
        else:
            yield bool(number) if amount.kind == "yes/no" else float(number)


def _label(name: str, value: Value | None) -> str:
    if isinstance(value, bool):
        return f"{name}={str(value).lower()}"
    return f"{name}={spelled_number(value) if isinstance(value, float) else value}"


def _logic(element: Element) -> Element:
    for child in element:
        if child.tag not in _NOT_LOGIC and not child.tag.endswith("Requirement"):
            return child
    raise MinExpError("it has no decision logic")


def _as_scope(meanings: dict[str, Meaning]) -> Scope:
    return {name: partial(meanings.__getitem__, name) for name in meanings}


def _name(element: Element | None) -> str:
    return "" if element is None else element.get("name", "").strip()


def _text(element: Element | None) -> str:
    return "" if element is None else element.findtext("text", "").strip()
