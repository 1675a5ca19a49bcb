import numpy as np
import pytest
from numpy.testing import assert_array_equal

from undershare.errors import InputError
from undershare.posts.labelled.reader import Layout, read_dataset
from undershare.posts.training.liwc import read_lexicon
from undershare.tables.arff import read_arff

ARFF = """@relation 'toy: -C {}'
@attribute A.x {{0,1}}
@attribute id numeric
@attribute B.y {{1,0}}
@data
1,5,0
{{1 7}}
"""


def test_arff_syntax(write):
    content = r"""% a comment
        @RELATION pets
        @Attribute "cat's age"	INTEGER
        @attribute mood {calm, 'cross, very', '?'} % another
        @attribute note string
        @attribute seen date "yyyy-MM-dd"
        @DATA
        3, 'cross, very', 'it\'s 5% {fur}', 2020-01-01
        ?	'?'	plain	? % the end
        {2 x,3 2020-01-02}, {1}
    """
    arff = read_arff(write("a.arff", content))
    assert_array_equal(arff.frame["cat's age"], [3, np.nan, 0])
    assert list(arff.frame["mood"]) == ["cross, very", "?", "calm"]
    assert list(arff.frame["note"]) == ["it's 5% {fur}", "plain", "x"]
    assert list(arff.frame["seen"].isna()) == [False, True, False]
    assert arff.lines == [8, 9, 10]


@pytest.mark.parametrize(("count", "labels"), [(1, {"A.x": [1, 0]}), (-1, {"B.y": [0, 1]})])
def test_meka_counts_labels_from_either_end(write, count, labels):
    rows = read_dataset(write("a.arff", ARFF.format(count)), Layout())
    assert rows.labels.to_dict("list") == labels
    assert list(rows.inputs["id"]) == [5, 7]


@pytest.mark.parametrize(
    ("xml", "groups"),
    [
        ('<label name="A.x"/><label name="B.y"/>', ("A", "B")),
        ('<label name="B.y"><label name="A.x"/></label>', ("B.y", "B.y")),
    ],
)
def test_mulans_xml_wins_and_gives_the_groups(write, xml, groups):
    write("a.xml", f'<labels xmlns="http://mulan.sourceforge.net/labels">{xml}</labels>')
    rows = read_dataset(write("a-train.arff", ARFF.format(2)), Layout())
    assert rows.taxonomy.groups == groups
    assert list(rows.inputs) == ["id"]


def test_an_arff_of_texts(write):
    path = write(
        "a.arff", "@relation 'r -C 1'\n@attribute age {0,1}\n@attribute t string\n@data\n1,hi"
    )
    with pytest.raises(InputError, match=r"'t' is text: name it in data\.text"):
        read_dataset(path, Layout())
    assert list(read_dataset(path, Layout(text="t")).inputs["text"]) == ["hi"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,5", "2 values for 3"),
        ("2,5,0", "'A.x' is not one of its declared"),
        ("1,inf,0", "'id' is not a number"),
        ("{3 1}", "index 3 is past"),
        ("{1 1,1 2}", "each index once"),
        ("{1 1", "a sparse row is"),
        ("1,5,0,{2}", "weight"),
        ("1,'5,0", "quote is not closed"),
    ],
)
def test_arff_faults_name_their_line(write, row, message):
    with pytest.raises(InputError, match=f"line 8.*{message}"):
        read_dataset(write("a.arff", ARFF.format(1) + row), Layout())


def test_goemotions(write):
    write("emotions.txt", "joy\nanger\nlove\nneutral")
    write("ekman_mapping.json", '{"joy": ["joy", "love"], "anger": ["anger"]}')
    rows = read_dataset(write("dev.tsv", '"say ""hi"""\t0,2\tabc\nNA\t3\tdef\n'), Layout())
    assert list(rows.inputs["text"]) == ['say "hi"', "NA"]
    assert rows.labels.to_dict("list") == {"joy": [1, 0], "love": [1, 0], "neutral": [0, 1]}
    assert rows.taxonomy.groups == ("joy", "joy", "anger", "neutral")
    with pytest.raises(InputError, match=r"test\.tsv, line 1"):
        read_dataset(write("test.tsv", "a\t4\tx\n"), Layout())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.dic", "%\n1\tPets\n02\tKin\n%\ncat*\t1\nfur baby\t1\t2\nmum\t(01)1/2\n"),
        ("a.dic", "\ufeff%\r\n1 Pets\r\n2 Kin\r\n%\r\n\r\ncat* 1\r\nfur baby 1 2\r\nmum 2\r\n"),
        ("a.dicx", "DicTerm,Pets,Kin\ncat*,X,\nfur baby,X,x\nmum,,X\n"),
    ],
)
def test_liwc(write, name, content):
    expected = {"Pets": ["cat*", "fur baby"], "Kin": ["fur baby", "mum"]}
    assert read_lexicon(write(name, content)).categories == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dic", "%\n1\tPets\n%\ncat\t2\n", "line 4: category 2 is not declared"),
        ("a.dic", "cat\t1\n", "line 1: expected %"),
        ("a.dic", "%\n1\tPets\n%\n*\t1\n", "holds no word"),
        ("a.dicx", "DicTerm,Pets\ncat,X\n,X\n", "line 3, column 'DicTerm'"),
        ("a.dicx", "DicTerm,Pets\ncat,0.5\n", "expected X"),
    ],
)
def test_liwc_faults(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_lexicon(write(name, content))


@pytest.mark.parametrize("seed", range(3))
def test_every_way_to_write_a_row_gives_its_values(write, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(60, 3)).round(3) * (rng.random((60, 3)) < 0.6)
    values[rng.random(values.shape) < 0.05] = np.nan
    levels, lines = rng.integers(3, size=60), []
    for row, level in zip(values.tolist(), levels, strict=True):
        spelling = rng.choice(["{}", "{:+}", "{:e}", "'{}'"], p=[0.7, 0.1, 0.1, 0.1])
        cells = ["?" if np.isnan(x) else spelling.format(x) for x in row] + ["2x1"[level]]
        pairs = [f"{i} {cells[i]}" for i in rng.permutation(4) if [*row, level][i]]
        comma = str(rng.choice([",", " , ", "\t"]))
        line = comma.join(cells) if rng.random() < 0.5 else "{" + comma.join(pairs) + "}"
        lines.append(line + rng.choice(["", "", " ", " % why", ",{1}", "\n"]))
    header = (
        "@attribute a real\n@attribute b real\n@attribute c real\n@attribute d {2,x,1}\n@data\n"
    )
    frame = read_arff(write("a.arff", header + "\n".join(lines))).frame
    assert_array_equal(frame[["a", "b", "c"]], values)
    assert_array_equal(frame["d"].cat.codes, levels)
