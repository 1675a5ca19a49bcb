"""DMN models that are written here, against plain Python."""

from itertools import product
from xml.sax.saxutils import escape

import pandas as pd
import pytest

from minexp import MinExpError, RuleSet, minimize

AGES, RISKS = [10, 17, 18, 40, 65], ["Low", "Medium", "High"]
ROWS = pd.DataFrame(product(AGES, RISKS), columns=["Age", "Risk Category"])
INPUTS = """
<inputData name="Age"><variable typeRef="number"/></inputData>
<inputData name="Risk Category"><variable typeRef="string"/></inputData>"""
ENTRIES = [("&gt;= 18", '"Low", "Medium"'), ("[17..40)", 'not("Low")'), ("&lt;18, &gt;=65", "-")]


def matches(age, risk):
    return [age >= 18 and risk != "High", 17 <= age < 40 and risk != "Low", not 18 <= age < 65]


def text(tag, content):
    return f"<{tag}><text>{content}</text></{tag}>"


def table(attributes, results, outputs="<output/>", inputs=("Age", "Risk Category"), rows=ENTRIES):
    heads = "".join(f"<input>{text('inputExpression', name)}</input>" for name in inputs)
    rules = (
        "".join(text("inputEntry", x) for x in tests)
        + "".join(text("outputEntry", x) for x in str(result).split(";"))
        for tests, result in zip(rows, results, strict=True)
    )
    body = "".join(f"<rule>{rule}</rule>" for rule in rules)
    return f"<decisionTable {attributes}>{heads}{outputs}{body}</decisionTable>"


def decision(name, logic, requires=()):
    needs = (f'<requiredDecision href="#{other}"/>' for other in requires)
    requirements = "".join(f"<informationRequirement>{x}</informationRequirement>" for x in needs)
    return f'<decision id="{name}" name="{name}">{requirements}{logic}</decision>'


def literal(expression):
    return text("literalExpression", escape(expression))


@pytest.fixture
def load(tmp_path):
    def load(*parts):
        namespace = "https://www.omg.org/spec/DMN/20191111/MODEL/"
        model = f'<definitions xmlns="{namespace}">{"".join(parts)}</definitions>'
        (tmp_path / "model.dmn").write_text(model)
        return RuleSet.load(tmp_path / "model.dmn")

    return load


def won(rules, rows):
    return [set(row.index[row]) for _, row in rules.decide(rows).iterrows()]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('hitPolicy="UNIQUE"', lambda hits: hits if len(hits) == 1 else []),
        ('hitPolicy="ANY"', lambda hits: hits if len(hits) == 1 else []),
        ('hitPolicy="FIRST"', lambda hits: hits[:1]),
        ('hitPolicy="PRIORITY"', lambda hits: [min(hits, key=[7, 2, 5].index)]),
        ('hitPolicy="COLLECT" aggregation="SUM"', lambda hits: [sum(hits)]),
        ('hitPolicy="COLLECT" aggregation="MIN"', lambda hits: [min(hits)]),
        ('hitPolicy="COLLECT" aggregation="MAX"', lambda hits: [max(hits)]),
        ('hitPolicy="COLLECT" aggregation="COUNT"', lambda hits: [len(hits)]),
        ('hitPolicy="COLLECT"', list),
        ('hitPolicy="RULE ORDER"', list),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hit_policies(load, attributes, expected, tmp_path):
    output = f"<output>{text('outputValues', '7, 2, 5')}{text('defaultOutputEntry', 99)}</output>"
    rules = load(INPUTS, decision("Days", table(attributes, [5, 2, 7], output)))
    hits = [[x for x, y in zip([5, 2, 7], matches(*row), strict=True) if y] for row in ROWS.values]
    assert won(rules, ROWS) == [
        {f"Days={x}" for x in (expected(own) if own else [99])} for own in hits
    ]
    rules.save(tmp_path / "rules.yaml")
    assert won(RuleSet.load(tmp_path / "rules.yaml"), ROWS) == won(rules, ROWS)


def test_decisions_chain_through_knowledge_models_and_structures(load):
    types = """<itemDefinition name="tPerson">
        <itemComponent name="Income"><typeRef>number</typeRef></itemComponent>
        <itemComponent name="Rent"><typeRef>number</typeRef></itemComponent></itemDefinition>
        <inputData name="Person"><variable typeRef="tPerson"/></inputData>"""
    spare = f"""<businessKnowledgeModel name="Spare"><encapsulatedLogic>
        <formalParameter name="who"/><formalParameter name="factor"/><context>
        <contextEntry><variable name="left"/>{literal("who.Income - who.Rent")}</contextEntry>
        <contextEntry>{literal("left * factor // a month")}</contextEntry>
        </context></encapsulatedLogic></businessKnowledgeModel>"""
    outputs = '<output name="Band"/><output name="Factor"/>'
    terms = table('hitPolicy="FIRST"', ['"a";0.8', '"b";0.5', '"c";0.1'], outputs)
    loan = (
        'if Spare(Person, Pre-check.Factor) > 2**5 and Pre-check.Band != "c" then "yes!" else "no!"'
    )
    parts = decision("Loan", literal(loan), ["Pre-check"]), decision("Pre-check", terms)
    rules = load(INPUTS, types, spare, *parts)
    rows = ROWS.merge(pd.DataFrame({"Person.Income": [60, 100], "Person.Rent": 10}), how="cross")
    for labels, (age, risk, income, rent) in zip(won(rules, rows), rows.values, strict=True):
        hits = [x for x, y in zip([0.8, 0.5, 0.1], matches(age, risk), strict=True) if y]
        if hits:
            granted = (income - rent) * hits[0] > 32 and hits[0] != 0.1
            assert {f"Pre-check.Factor={hits[0]}", f"Loan={'yes!' if granted else 'no!'}"} < labels
        else:
            assert not labels
    form = minimize(rules, rows[:1], claim="Loan=no!").forms
    assert list(form.dropna(axis=1)) == ["Age"]


def test_a_model_without_input_data_names_its_fields_and_outputs(load):
    season = table(
        "", ['"cold"', '"warm"'], '<output name="season"/>', ["temp"], [["&lt;10"], ["&gt;=10"]]
    )
    dish = table("", ['"Stew"', '"Salad"'], inputs=["season"], rows=[['"cold"'], ['"warm"']])
    rules = load(decision("Season", season), decision("Dish", dish, ["Season"]))
    assert won(rules, pd.DataFrame({"temp": [3]})) == [{"Season=cold", "Dish=Stew"}]


@pytest.mark.parametrize(
    ("logic", "message"),
    [
        (literal('starts with(Risk Category, "L")'), r"function starts with\(\) is not supported"),
        (literal("for x in [1] return x"), "not supported at 'for'"),
        (literal("Age = null"), "a test for null"),
        (literal("Agee > 3"), "did you mean 'Age'"),
        (literal("Age * 2"), "no decision has outcomes"),
        (literal('Age = "old"'), "used as number and as text"),
        ("<relation/>", "<relation> is not supported"),
        (table('hitPolicy="PRIORITY"', [1, 2, 3]), "must list all of its output values"),
        (table('hitPolicy="BEST"', [1, 2, 3]), "hit policy BEST"),
        (table("", [1, 2, "3;4"]), "rule 3: it does not have an entry for each column"),
        ("<unclosed>", "not valid XML"),
    ],
    ids=range(11),
)
def test_what_is_not_supported_is_refused_by_name(load, logic, message):
    with pytest.raises(MinExpError, match=rf"model\.dmn: .*{message}") as error:
        load(INPUTS, decision("Offer", logic))
    assert "Offer" in str(error.value) or "XML" in message
