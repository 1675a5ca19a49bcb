import json

import pandas as pd
import pytest

from asp_norms import ME, Share
from undershare.norms.names import Directory
from undershare.norms.readers.groups import read_groups
from undershare.norms.readers.history import read_history
from undershare.tables.cells import CellReader

GROUPS = {"Work": ["Ann Lee", "Zoë"], "Gym, Tuesdays": ["Zoë"]}
CARDS = """BEGIN:VCARD
VERSION:4.0
FN:Ann Lee
UID:urn:uuid:a-1
item1.EMAIL:ann@example.org
END:VCARD
BEGIN:VCARD
VERSION:3.0
N:;Zoë;;;
UID:Z-2
CATEGORIES:Gym\\, Tues
 days,myContacts
END:VCARD
BEGIN:VCARD
VERSION:4.0
KIND:group
FN:Work
MEMBER:urn:uuid:a-1
X-ADDRESSBOOKSERVER-MEMBER:urn:uuid:z-2
END:VCARD
"""


@pytest.fixture
def history(write):
    def read(content, name="history.csv", **options):
        return read_history(write(name, content), Directory(GROUPS, ["Kim, Jo"]), **options)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", 'group,person\nWork,Ann Lee\nwork ,Zoë\n"Gym, Tuesdays",zoë\n'),
        ("g.csv", "My groups\n\nName;Group\nAnn Lee;Work\nZoë;Work\nZoë;Gym, Tuesdays\n"),
        ("g.tsv", "group\tmembers\nWork\tAnn Lee, Zoë\nGym, Tuesdays\tZoë\n"),
        ("g.tsv", "person\tgroups\nAnn Lee\tWork\nZoë\tWork; Gym, Tuesdays\n"),
        ("g.circles", "Work\tAnn Lee\tZoë\r\nGym, Tuesdays\tZoë\r\n"),
        ("g.vcf", CARDS),
        ("g.vcf", CARDS.replace("VCARD\n", "VCARD \r\n")),
        (
            "google.csv",
            "First Name,Last Name,Labels,E-mail 1 - Label\nAnn,Lee,*\xa0myContacts ::: Work,Home\n"
            'Zoë,,"Work ::: Gym, Tuesdays ::: * starred",\n',
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_every_format_gives_the_same_groups(write, name, content, encoding):
    assert read_groups(write(name, content, encoding)).groups == GROUPS


@pytest.mark.parametrize("separator", ",;")
def test_mastodon_lists_have_no_header(write, separator):
    found = read_groups(write("lists.csv", f"Group{separator}a@x.org\nB{separator}b@x.org\n"))
    assert (found.platform, found.groups) == ("mastodon", {"Group": ["a@x.org"], "B": ["b@x.org"]})
    follows = read_groups(write("follows.csv", "Account address,Show boosts\nc@x.org,true\n"))
    assert (follows.groups, follows.people) == ({}, ["c@x.org"])


def test_namesakes_stay_two_people(write):
    rows = "Name,Group Membership,E-mail 1 - Value\nAl,Work,a@x.org\nAl,* family,b@x.org\n"
    groups = read_groups(write("google.csv", rows)).groups
    assert groups == {"Work": ["Al <a@x.org>"], "family": ["Al <b@x.org>"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.csv", "a,b\n1,2\n", "expected the columns group and person"),
        ("g.csv", "group,who\n1,2\n", "no column 'person'"),
        ("lists.csv", "A,a@x.org\nB,b\n", "line 2"),
        ("g.vcf", CARDS[:60], "damaged"),
        ("g.vcf", CARDS.replace("Z-2", "other"), "1 of the members of 'Work' have no card"),
        ("g.circles", "", "expected on each line"),
    ],
)
def test_bad_groups_are_refused(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_groups(write(name, content))


RECORD = {"id": "007", "subjects": ["Zoë"], "shared_with": ["Zoë", "Kim, Jo"]}
RECORD |= {"hidden_from": ["Ann Lee"], "timestamp": "2024-05-18T21:00:00+02:00", "text": "secret"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "h.csv",
            "ID;About;Place;Aspects;Date;Time;Shared with;Hidden from;Notes\n"
            "007;ZOË;Night Club;age, health;18.05.2024;21:00;everyone;ann lee;secret\n",
        ),
        (
            "h.tsv",
            "id\tsubject\tplace\taspect\tday\ttime\trecipient\tshared\n"
            + "".join(
                f"007\t{row}\n"
                for row in (
                    "Zoë\tnight_club\tage|health\tweekend\tevening\tZoë\tYes",
                    "zoë\tNight club\tage|health\tweekend\tevening\tKim, Jo\tTRUE",
                    "Zoë\tnight_club\thealth|age\tweekend\tevening\tWork\t0",
                )
            ),
        ),
        (
            "h.jsonl",
            json.dumps(
                RECORD | {"attributes": {"place": "night_club", "aspect": ["age", "health"]}}
            ),
        ),
    ],
)
def test_every_layout_gives_the_same_post(history, name, content):
    [share] = history(content, name)
    attributes = {"aspect": ["age", "health"], "day": "weekend", "place": "night_club"}
    assert (share.id, share.subjects) == ("007", ("Zoë",))
    assert share.attributes == attributes | {"time": "evening"}
    assert (set(share.shared_with), share.hidden_from) == ({"Zoë", "Kim, Jo"}, ("Ann Lee",))


def test_parquet_may_hold_lists_objects_and_nulls(tmp_path):
    rows = [{"about": [], "attributes": {"aspect": ["a", "b"]}, "hidden_from": ["Work"]}]
    pd.DataFrame([*rows, {"about": ["Zoë"]}]).to_parquet(tmp_path / "h.parquet")
    assert read_history(tmp_path / "h.parquet", Directory(GROUPS)) == [
        Share([], {"aspect": ["a", "b"]}, hidden_from=GROUPS["Work"]),
        Share(["Zoë"]),
    ]


def test_names_outweigh_groups_and_hiding_wins_a_tie(history):
    rows = 'about;shared_with;hidden_from\nme;Work;Gym, Tuesdays\n"me, Zoë";Zoë;Work\n'
    assert history(rows) == [
        Share([], {}, ["Ann Lee"], ["Zoë"]),
        Share([ME, "Zoë"], {}, ["Zoë"], ["Ann Lee"]),
    ]


def test_text_goes_to_the_content_analysis_only(history):
    rows = 'text,place,mood,hidden_from\nill,"Paris, France",sad,Work\n???,,sad,Work\n'
    found = history(rows, ignore=["Mood"], detect=lambda texts: [["health"], None])
    assert [s.attributes for s in found] == [{"aspect": "health", "place": "paris,_france"}, {}]


def test_an_ambiguous_date_needs_an_option(history):
    rows = "date,hidden_from\n03/02/2024,Work\n"
    with pytest.raises(ValueError, match="--dates dmy"):
        history(rows)
    assert history(rows, cells=CellReader(dates="dmy"))[0].attributes == {"day": "weekend"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("shared_with,hidden_from\nZoë,Work\nZoë,zoë\n", "line 3: the post is both shared"),
        ("id,hidden_from\n1,Zoë\n1,Work\n", "line 3, column 'id': another post"),
        ("id,place,person,shared\n1,a,Zoë,1\n1,b,Work,1\n", "line 3, column 'id': another post"),
        ("person,shared\nZoë,perhaps\n", "line 2, column 'shared'"),
        ("place,who\na,b\n", "no column is named 'shared_with'"),
    ],
)
def test_a_bad_history_is_refused(history, content, message):
    with pytest.raises(ValueError, match=message):
        history(content)


def card(*lines):
    return "".join(f"{line}\r\n" for line in ("BEGIN:VCARD", *lines, "END:VCARD"))


JO, SAM = ("FN:Jo Marsh", "CATEGORIES:Family"), card("FN:Sam Reed", "CATEGORIES:Work")


@pytest.mark.parametrize(
    "content",
    [
        card(*JO, "PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQS", "AAQS=", "") + SAM,
        card(*JO, "PHOTO;ENCODING=b:data:image/png;base64,iVBOR") + SAM,
        card("FN:Jo", "  Marsh", JO[1], "NOTE:one", " two").replace("\r", "\r\r") + SAM,
        card(*JO).strip() + SAM,
        card(*JO) + "\ufeff" + SAM,
        "ENCODING:UTF-8\r\n" + card(*JO, "LABEL,TYPE=HOME:1 Road", "PROFILE:VCard", "???") + SAM,
        card("N:Marsh;Jo;;Dr;", "item2.categories:Family") + SAM,
        card("FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4Ao =", "Marsh", JO[1]) + SAM,
        card(*JO, "NOTE;ENCODING=QUOTED-PRINTABLE:a=0D=0A=", "CATEGORIES:Wrong=") + SAM,
        card(JO[0], "AGENT:", card("FN:Secretary").strip(), JO[1]) + SAM,
    ],
)
def test_an_irrelevant_line_never_refuses_an_address_book(write, content):
    book = read_groups(write("book.vcf", content))
    assert book.groups == {"Family": ["Jo Marsh"], "Work": ["Sam Reed"]}
    assert book.people == ["Jo Marsh", "Sam Reed"]


@pytest.mark.parametrize("name", [":Ren=E9e", ":Ren=C3=A9e", ";CHARSET=ISO-8859-1:Ren=E9e"])
def test_quoted_printable_names(write, name):
    content = card(f"FN;ENCODING=QUOTED-PRINTABLE{name} Marsh")
    assert read_groups(write("book.vcf", content)).people == ["Renée Marsh"]


def test_escaped_commas_between_categories(write):
    content = card("FN:Kit", r"CATEGORIES:Family\,Work", r"CATEGORIES:Gym\, Tuesdays,10\,000 steps")
    groups = read_groups(write("book.vcf", content)).groups
    assert list(groups) == ["Family", "Work", "Gym, Tuesdays", "10,000 steps"]


def test_outlook_contacts(write):
    rows = "First Name,Last Name,Company,E-mail Address,Categories\nJo,Marsh,,j@x.org,Family;Work\n"
    book = read_groups(write("contacts.csv", rows + ",,Acme,,Work\nAl,,,a@x.org,\n"))
    assert book.groups == {"Family": ["Jo Marsh"], "Work": ["Jo Marsh", "Acme"]}
    assert (book.platform, book.people[-1]) == ("outlook", "Al")


def test_an_unknown_name_is_refused_at_its_own_line(history):
    with pytest.raises(ValueError, match=r"line 3: .*'Ann Le' \(did you mean 'Ann Lee'"):
        history("id,person,shared\n1,Zoë,yes\n1,Ann Le,no\n")
