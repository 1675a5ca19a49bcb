import json
import shutil
import tarfile
import tracemalloc
import zipfile
from datetime import datetime

import pytest

from undershare.errors import InputError
from undershare.posts.exports import Columns, archive, json_items, open_export

PUBLIC = "https://www.w3.org/ns/activitystreams#Public"
FOLLOWERS = "https://toot.example/users/ada/followers"
NOON = datetime(2023, 5, 6, 12)
LONG = "This is the start of a long story, and at its very end I give my address."


def tweets(*texts, name="tweets"):
    time = "Sat May 06 14:00:00 +0200 2023"
    items = [
        {"tweet": {"id_str": f"0{i}", "created_at": time, "full_text": x}}
        for i, x in enumerate(texts)
    ]
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=1)};"


def notes(*texts):
    time = "2023-05-06T12:00:01.000Z"
    items = [
        {"noteTweet": {"noteTweetId": "9", "createdAt": time, "core": {"text": x}}} for x in texts
    ]
    return f"window.YTD.note_tweet.part0 = {json.dumps(items)}"


def toot(content, to, cc=(), **more):
    note = {"id": "https://toot.example/s/7", "published": "2023-05-06T12:00:00Z"}
    return {"type": "Create", "object": note | {"content": content, "to": to, "cc": cc} | more}


def outbox(*items):
    return json.dumps({"@context": ["x", {"a": []}], "orderedItems": items})


def update(*attached, title="Ada updated her status.", **data):
    item = {"timestamp": 1683374400, "title": title, "data": [data]}
    return item | {"attachments": [{"data": attached}]}


EXPORTS = {
    "X": {
        "data/tweets.js": tweets(
            "fish &amp; chips \ud83d", "RT @bo: his words", f"@bo {LONG[:30]}…"
        ),
        "data/tweets-part1.js": tweets("more"),
        "data/twitter-circle-tweet.js": tweets("between us", name="twitter_circle_tweet"),
        "data/note-tweet.js": notes(LONG, "a note without its post"),
        "data/deleted-tweets.js": tweets("gone"),
        "__MACOSX/data/._tweets.js": "\0\5",
    },
    "Mastodon": {
        "outbox.json": outbox(
            toot("<p>a &lt;b&gt; <a href='x'>#<span>c</span></a><br>d</p><p>e</p>", [PUBLIC]),
            toot("<p>body</p>", [FOLLOWERS], [PUBLIC], summary="warning"),
            toot("", [FOLLOWERS], attachment=[{"name": "my scan"}, {"name": None}]),
            toot("psst", "https://toot.example/users/bo"),
            {"type": "Announce", "object": "https://toot.example/s/1"},
        )
    },
    "Reddit": {
        "posts.csv": "id,permalink,date,ip,subreddit,title,url,body\n"
        "p,https://r.example/p,2023-05-06 12:00:00 UTC,192.0.2.1,jobs,Fired,/r/x,Today\n",
        "comments.csv": "id,permalink,date,subreddit,body\n"
        'c,https://r.example/c,2023-05-06 12:00:00 UTC,pets,"a,\nb"\n'
        "d,https://r.example/d,2023-05-06 12:00:00 UTC,pets,[removed]\n",
        "youtube/comments.csv": "Comment ID,Comment Text\n1,other\n",
    },
    "Facebook": {
        "activity/posts/your_posts__check_ins__photos_and_videos_1.json": json.dumps(
            [
                update({"place": {"name": "Zo\xc3\xab's"}}, post="Caf\xc3\xa9 \xf0\x9f\x8e\x89"),
                update({"media": {"description": "déjà"}}, post="déjà"),
                update({"media": {"uri": "1.jpg"}}),
                update({"external_context": {"url": "https://news.example"}}),
                update(title="Ada shared a post.", post="so me"),
            ]
        ),
        "activity/posts/your_posts__check_ins__photos_and_videos_2.json": json.dumps(
            update(post="alone")
        ),
    },
}
EXPECTED = {
    "X": [
        ("fish & chips \ud83d", None),
        (LONG, None),
        ("more", None),
        ("between us", "close_friends"),
        ("a note without its post", None),
    ],
    "Mastodon": [
        ("a <b> #c\nd\n\ne", "public"),
        ("warning\n\nbody", "unlisted"),
        ("my scan", "followers"),
        ("psst", "direct"),
    ],
    "Reddit": [("Fired\n\nToday", "public"), ("a,\nb", "public"), ("", "public")],
    "Facebook": [(x, None) for x in ("Café 🎉\n\nAt Zoë's", "déjà", "", "so me", "alone")],
}


def unpacked(tmp_path, files):
    for name, content in files.items():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_text(content, "utf-8")
    return tmp_path / "export"


def read(path, columns=None):
    with open_export(path, columns) as export:
        return list(export.posts)


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("platform", EXPORTS)
def test_exports_zipped_or_unpacked(tmp_path, platform, packing):
    path = unpacked(tmp_path, EXPORTS[platform])
    if packing:
        path = tmp_path / shutil.make_archive(tmp_path / "packed", packing, tmp_path, "export")
    with open_export(path) as export:
        posts = list(export.posts)
    own = [post for post in posts if not post.is_repost]
    assert export.platforms == [platform]
    assert [(post.text, post.audience) for post in own] == EXPECTED[platform]
    assert len(posts) - len(own) == (platform != "Reddit")
    assert own[0].time == NOON


def test_one_file_out_of_an_export(tmp_path):
    folder = unpacked(tmp_path, EXPORTS["X"] | EXPORTS["Reddit"])
    post = read(folder / "data/tweets.js")[2]
    assert (post.text, post.url) == (LONG, "https://x.com/i/web/status/02")
    (post,) = read(folder / "posts.csv")
    assert (post.text, post.venue, post.url) == ("Fired\n\nToday", "r/jobs", "https://r.example/p")


def test_a_copy_under_a_slightly_other_name(write):
    assert len(read(write("Outbox (2).JSON", outbox(toot("a", [PUBLIC]))))) == 1


def test_someone_who_only_comments(tmp_path):
    files = EXPORTS["Reddit"] | {"posts.csv": "id,permalink,date,subreddit,title,body\n"}
    assert [post.id for post in read(unpacked(tmp_path, files))] == ["c", "d"]


def test_a_table(write):
    path = write(
        "p.csv", "Caption;Posted;Visibility\nNA;01/02/2024;Close friends\nRT @a: b;;private\n"
    )
    first, second = read(path, Columns("caption", "posted", "mdy"))
    assert (first.id, first.text, first.time) == ("1", "NA", datetime(2024, 1, 2))
    assert (first.audience, second.audience, second.is_repost) == ("close_friends", None, True)
    with pytest.raises(InputError, match="--text"):
        read(path)
    with pytest.raises(InputError, match="--dates dmy"):
        read(path, Columns("caption", "posted"))


@pytest.mark.parametrize("block", [40, 41, 97, 4096])
def test_items_may_straddle_blocks(write, monkeypatch, block):
    monkeypatch.setattr(json_items, "_BLOCK", block)
    texts = ['], {"' * length for length in range(40)]
    assert [post.text for post in read(write("tweets.js", tweets(*texts)))] == texts


def test_memory_does_not_grow_with_the_export(write):
    def peak(count):
        with open_export(write("tweets.js", tweets(*["word " * 200] * count))) as export:
            tracemalloc.start()
            assert sum(1 for _ in export.posts) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert 1.2 * peak(300) > peak(3000)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tweets.js", tweets("a", "secret")[:-9], "item 2: the JSON is damaged"),
        ("tweets.js", tweets("secret")[:-2], "item 2: the JSON is damaged"),
        ("tweets.js", "[" * 100_000, "item 1: the JSON is damaged"),
        ("tweets.js", '[{"tweet": {"words": "secret"}}]', "item 1: this is not a post"),
        ("tweets.js", "secret", "does not start as"),
        ("outbox.json", outbox(toot(["secret"], [])), "item 1: this is not a post"),
        ("your_posts_1.json", '{"other": ["secret"]}', "item 1: this is not a post"),
        ("likes.json", "[]", "found no posts"),
        ("a.zip", "secret", "not an archive"),
        ("a.tar.gz", "secret", "not an archive"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_and_no_post_is_quoted(write, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(write(name, content))
    assert "secret" not in str(caught.value).partition(name)[2]


def test_facebook_in_html(tmp_path):
    with pytest.raises(InputError, match="ask Facebook for one in JSON"):
        read(unpacked(tmp_path, {"your_posts_1.html": "<p>"}))


def test_limits(tmp_path, monkeypatch):
    def zipped(content, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as file:
            file.writestr("tweets.js", content)
            file.writestr("other", "")
        return tmp_path / "a.zip"

    padded = " " * (2**24 + 1)
    with pytest.raises(InputError, match="200 times its size"):
        read(zipped(padded))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as file:
        file.add(unpacked(tmp_path, {"outbox.json": padded}))
    with pytest.raises(InputError, match="200 times its size"):
        read(tmp_path / "a.tgz")
    with pytest.raises(InputError, match="unusual compression"):
        read(zipped(tweets("a"), zipfile.ZIP_BZIP2))
    monkeypatch.setattr(json_items, "MAX_ITEM", 1000)
    with pytest.raises(InputError, match="past 1,000 characters"):
        read(zipped(tweets("a" * 200_000)))
    monkeypatch.setattr(archive, "MAX_FILES", 1)
    with pytest.raises(InputError, match="over 1 files"):
        read(zipped(tweets("a")))


def test_a_zip_that_is_damaged_inside(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("tweets.js", tweets("hello"))
    path.write_bytes(path.read_bytes().replace(b"hello", b"jello"))
    with pytest.raises(InputError, match="damaged"):
        read(path)
