from pathlib import Path

import pytest

from minexp import RuleSet
from undershare.errors import UsageError
from undershare.forms.batch import ApplicationFile
from undershare.forms.service import FormService

BENEFITS = Path(__file__).parents[3] / "examples" / "benefits.yaml"
PENSIONER = {
    "case_number": "007",
    "lives_in_nyc": "Yes",
    "renting": True,
    "rental_type": "hdfc",
    "members": [
        {
            "age": 85,
            "relation": "head",
            "on_lease": "y",
            "blind": "no",
            "incomes": [{"source": "pension", "amount": "$1,250.50", "frequency": "monthly"}],
        }
    ],
}


@pytest.fixture(scope="module")
def service():
    return FormService(RuleSet.load(BENEFITS))


def test_a_typed_in_application_gives_a_form_that_verifies(service, tmp_path):
    assert {"senior_rent_freeze", "snap"} <= set(service.decide(PENSIONER))
    form = service.minimize(PENSIONER, ["senior_rent_freeze", "wic"])
    assert form.labels == ["senior_rent_freeze"]
    assert form.sent_in_words["members.1.age"] == "from 62 to 130"
    assert form.sent["members.1.incomes.1.amount"] == "[0..4166.66]"
    assert form.sent["case_number"] == "007"
    assert "rental_type" in form.coarsened
    assert form.withheld == {"members.1.blind": "no", "members.1.incomes.1.source": "pension"}
    (tmp_path / "form.csv").write_text(form.csv)
    found = ApplicationFile(service.rules, tmp_path / "form.csv").verify()
    assert (found.forms, found.unproved, found.with_unneeded) == (1, [], 0)


def test_questions_come_one_by_one_and_the_required_last(service):
    answers, asked = {}, []
    given = {"lives_in_nyc": "yes", "members": "2", "members.1.age": "40", "members.2.age": "4"}
    while question := service.step(answers, ["pre_kindergarten"]).next:
        asked.append(question)
        answers[question.name] = given.get(question.name, "12")
    assert [question.name for question in asked] == [*given, "case_number"]
    assert (asked[1].is_list, asked[1].high, asked[3].text) == (True, 8, "members 2: age")
    assert service.step({}, ["pre_kindergarten"], ["lives_in_nyc"]).lost == ["pre_kindergarten"]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"cash_on_hand": "12,500"}, "cash_on_hand: .*say it plainly, as in 12500"),
        ({"cash_on_hand": -1}, "cash_on_hand: expected a number from 0"),
        ({"rental_type": "NYCAH"}, "did you mean 'NYCHA'"),
        ({"members": 1, "members.2.age": 3}, "members.2.age: this is filled in, but"),
        ({"members": [{"agee": 3}]}, "no rule reads 'members.1.agee'"),
        ({"rentng": True}, "did you mean 'renting'"),
        ({"renting": [1]}, "renting: expected"),
    ],
)
def test_a_bad_answer_names_its_field(service, answers, message):
    with pytest.raises(UsageError, match=message):
        service.decide(answers)
