import pytest

from token_mtl import Taxonomy


def load(tmp_path, text):
    (tmp_path / "t.yaml").write_text(text)
    return Taxonomy.load(tmp_path / "t.yaml")


def test_the_default_is_the_32_aspects():
    taxonomy = Taxonomy.load()
    assert (len(taxonomy.labels), len(set(taxonomy.groups))) == (32, 8)


def test_the_extended_taxonomy_adds_13_aspects_in_groups_of_their_own():
    paper, extended = Taxonomy.load(), Taxonomy.extended()
    assert extended.subset(paper.labels) == paper
    assert len(extended.labels) == 45
    assert set(extended.groups[32:]).isdisjoint(paper.groups)


@pytest.mark.parametrize(
    "text",
    [
        "a: [no, 007]\nb: [c]",
        "version: 1\ngroups:\n  a:\n    no: Its definition.\n    007:\n  b:\n    - c",
        '{"a": ["no", "007"], "b": ["c"]}',
    ],
)
def test_names_stay_as_written(tmp_path, text):
    assert load(tmp_path, text) == Taxonomy({"a": ["no", "007"], "b": ["c"]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected groups"),
        ("a: [x]\na: [y]", "line 2: 'a' is listed twice"),
        ("a: [x]\nb: [x]", "'x' is listed 2 times"),
        ("a: x, y", "line 1: 'a' must hold a list"),
        ("a:\n  b: [x]", "must hold a list"),
        ("a: &loop [*loop]", "expected a name"),
        ("version: 2\ngroups: {a: [x]}", "version 2"),
        ("a: [x", "line 1"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"t.yaml: .*{message}"):
        load(tmp_path, text)
