import hashlib
import json
import shutil
import tarfile
import tracemalloc
import zipfile
from datetime import datetime

import libipld
import pytest

from undershare.errors import InputError
from undershare.posts.exports import Columns, archive, open_posts
from undershare.tables import json_formats, text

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


def turn(role, *parts, **content):
    message = {"author": {"role": role}, "create_time": 1683374400.5}
    return {"message": message | {"content": {"parts": parts} | content}}


def conversation(*turns):
    nodes = {f"n{number}": node for number, node in enumerate([{"message": None}, *turns])}
    return {"title": "A chat", "conversation_id": "c1", "mapping": nodes}


def picture(title):
    return {"uri": "1.jpg", "creation_timestamp": 1683374400, "title": title}


def repository(*records):
    """A CAR file whose tree has the first record in a subtree, and shortens the other paths."""
    blocks = {}

    def store(value):
        content = libipld.encode_dag_cbor(value)
        cid = b"\x01\x71\x12\x20" + hashlib.sha256(content).digest()
        blocks[cid] = content
        return cid

    def node(records, left):
        entries = [
            {"p": shared, "k": path[shared:].encode(), "v": store(record), "t": None}
            for shared, (path, record) in zip([0] + [9] * 9, records, strict=False)
        ]
        return store({"l": left, "e": entries})

    def framed(content):
        high, low = divmod(len(content), 128)
        return bytes([low + 128, high] if high else [low]) + content

    root = store({"did": "did:plc:ada", "data": node(records[1:], node(records[:1], None))})
    header = libipld.encode_dag_cbor({"version": 1, "roots": [root]})
    return b"".join(map(framed, [header, *(cid + block for cid, block in blocks.items())]))


def skeet(key, text, time="2023-05-06T14:00:00.000+02:00", **more):
    return f"app.bsky.feed.post/{key}", {"text": text, "createdAt": time} | more


OLD_TABLE = """"tweet_id","timestamp","text","retweeted_status_id"
"11","2023-05-06 12:00:00 +0000","Tea &amp; toast",""
"12","2023-05-06 12:00:00 +0000","RT @bo: hi","5"
"""
EXPORTS = {
    "X of 2014": {
        "tweets.csv": OLD_TABLE,
        "data/js/tweets/2023_05.js": "Grailbird.data.tweets_2023_05 = \n"
        + json.dumps(
            [
                {"id_str": "11", "text": text, "created_at": "2023-05-06 12:00:00 +0000"}
                for text in ("Tea &amp; toast", "RT @bo: hi")
            ]
        ),
    },
    "X as a table": {"tweets.csv": OLD_TABLE},
    "Bluesky": {
        "repo.car": repository(
            skeet("3a", "Zoë", embed={"images": [{"alt": "my scan"}, {"alt": ""}]}),
            ("app.bsky.feed.like/3b", {"subject": "x"}),
            skeet("3c", "look", "soon", embed={"record": {}, "media": {"alt": "my flat"}}),
            ("app.bsky.feed.repost/3d", {"subject": "x"}),
        )
    },
    "Instagram": {
        "media/reels.json": json.dumps({"ig_reels_media": [{"media": [picture("a reel")]}]}),
        "media/posts_1.json": json.dumps(
            [{"media": [picture("Caf\xc3\xa9")]}, {"media": [picture("")] * 2, "title": "two"}]
        ),
        "media/stories.json": json.dumps({"ig_stories": [picture("")]}),
        "comments/post_comments_1.json": json.dumps(
            [{"string_map_data": {"Kommentar": {"value": "hi"}, "Zeit": {"timestamp": 1}}}]
        ),
    },
    "Threads": {
        "threads/threads_and_replies.json": json.dumps(
            {"text_post_app_text_posts": [{"media": [picture("a thread")]}]}
        ),
        "threads/your_posts_without_notifications.json": '{"a": [{"b": 1}]}',
    },
    "LinkedIn": {
        "Shares.csv": "Date,ShareLink,ShareCommentary,SharedUrl,MediaUrl,Visibility\n"
        '2023-05-06 12:00:00,https://l.example/1,"Let go.""\n""""\n""Hire me.",,,MEMBER_NETWORK\n'
        "2023-05-06 12:00:00,https://l.example/2,,https://news.example,,MEMBER_NETWORK\n",
        "Comments_12.csv": "Date,Link,Message\n"
        '2023-05-06 12:00:00,https://l.example/3,"She said \\"rest\\", so\nI will"\n'
        '2023-05-06 12:00:00,https://l.example/4,a 6" scar, see C:\\x\n',
    },
    "ChatGPT": {
        "conversations.json": json.dumps(
            [
                conversation(turn("user", "Am I ill?"), turn("assistant", "No."), turn("tool")),
                conversation(turn("user", {"size": 1}, {"text": "spoken"})),
                *[conversation(turn("user", user_profile="I am a nurse"))] * 2,
            ]
        )
    },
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
WITHOUT_REPOSTS = ("Reddit", "Instagram", "Threads", "ChatGPT")
EXPECTED = {
    "X of 2014": [("Tea & toast", None)],
    "X as a table": [("Tea & toast", None)],
    "Bluesky": [("Zoë\n\nmy scan", "public"), ("look\n\nmy flat", "public")],
    "Instagram": [(x, None) for x in ("a reel", "Café", "two", "", "hi")],
    "Threads": [("a thread", None)],
    "LinkedIn": [
        (x, None)
        for x in ("Let go.\n\nHire me.", 'She said "rest", so\nI will', 'a 6" scar, see C:\\x')
    ],
    "ChatGPT": [(x, None) for x in ("Am I ill?", "spoken", "I am a nurse")],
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
        raw = content.encode() if isinstance(content, str) else content
        (tmp_path / "export" / name).write_bytes(raw)
    return tmp_path / "export"


def read(path, columns=None):
    with open_posts(path, columns) as export:
        return list(export.posts)


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize("platform", EXPORTS)
def test_exports_zipped_or_unpacked(tmp_path, platform, packing):
    path = unpacked(tmp_path, EXPORTS[platform])
    if packing:
        path = tmp_path / shutil.make_archive(tmp_path / "packed", packing, tmp_path, "export")
    with open_posts(path) as export:
        posts = list(export.posts)
    own = [post for post in posts if not post.is_repost]
    assert export.platforms == platform.split()[:1]
    assert [(post.text, post.audience) for post in own] == EXPECTED[platform]
    assert len(posts) - len(own) == (platform not in WITHOUT_REPOSTS)
    assert own[0].time == NOON


def test_one_file_out_of_an_export(tmp_path):
    folder = unpacked(tmp_path, EXPORTS["X"] | EXPORTS["Reddit"])
    post = read(folder / "data/tweets.js")[2]
    assert (post.text, post.url) == (LONG, "https://x.com/i/web/status/02")
    (post,) = read(folder / "posts.csv")
    assert (post.text, post.venue, post.url) == ("Fired\n\nToday", "r/jobs", "https://r.example/p")


@pytest.mark.parametrize(
    ("platform", "url"),
    [
        ("X of 2014", "https://x.com/i/web/status/11"),
        ("X as a table", "https://x.com/i/web/status/11"),
        ("Bluesky", "https://bsky.app/profile/did:plc:ada/post/3a"),
        ("LinkedIn", "https://l.example/1"),
        ("ChatGPT", "https://chatgpt.com/c/c1"),
    ],
)
def test_links(tmp_path, platform, url):
    assert read(unpacked(tmp_path, EXPORTS[platform]))[0].url == url


def test_a_repository_that_is_cut_anywhere_is_refused(tmp_path):
    whole = EXPORTS["Bluesky"]["repo.car"]
    for length in range(0, len(whole), 7):
        (tmp_path / "repo.car").write_bytes(whole[:length])
        with pytest.raises(InputError, match="incomplete or damaged"):
            read(tmp_path / "repo.car")


def test_mastodon_may_repeat_its_list(write):
    content = outbox(toot("a", [PUBLIC])).replace('"ordered', '"orderedItems": [], "ordered')
    assert [post.text for post in read(write("outbox.json", content))] == ["a"]


@pytest.mark.parametrize(
    ("item", "text", "is_repost"),
    [
        (update(title="Ada Day is feeling heartbroken."), "— feeling heartbroken.", False),
        (update(title="Ada se siente triste.", post="Ay"), "Ay\n\n— se siente triste.", False),
        (update(title="Ada ha compartido una foto.", update_timestamp=1), "", True),
        (update(title="Ada hat einen Beitrag geteilt."), "", True),
        (update(title="Ada partagée"), "", False),
        (update(post="With @[100001:2048:Sam Reed]!"), "With Sam Reed!", False),
        (
            update({"life_event": {"title": "Engaged", "place": {"name": "Home"}}}),
            "Engaged\n\nAt Home",
            False,
        ),
        (update({"poll": {"question": "Q", "options": [{"option": "A"}]}}), "Q\n\nA", False),
        (update(comment={"comment": "me too"}), "me too", False),
        ({"timestamp": 1, "label_values": [{"label": "Message", "value": "hi"}]}, "hi", False),
    ],
)
def test_what_a_facebook_post_says(write, item, text, is_repost):
    (post,) = read(write("your_posts_1.json", json.dumps([item])))
    assert (post.text, post.is_repost) == (text, is_repost)


def test_facebook_groups_and_comments_are_read_and_the_rest_is_counted(tmp_path):
    in_group = [update(title="Ada posted in Patients.", post="chemo")]
    comments = [update(comment={"comment": "me too", "group": "Carers"})]
    files = {
        "g/your_posts_and_comments_in_groups.json": {"group_posts": {"activity": in_group}},
        "g/group_posts_and_comments.json": {"group_posts_v2": in_group},
        "c/comments.json": {"comments_v2": comments},
        "messages/inbox/bo/message_1.json": {},
        "messages/inbox/bo/1.JPG": {},
        "posts/album/0.json": {},
        "ads/a.json": {},
        "ads/b.json": {},
    }
    with open_posts(unpacked(tmp_path, {x: json.dumps(files[x]) for x in files})) as export:
        posts = [(post.id, post.text, post.venue) for post in export.posts]
    assert posts == [("1", "me too", "Carers"), *((x, "chemo", "Patients") for x in "23")]
    assert export.unread == {
        "pictures, videos and sound": 1,
        "private messages": 1,
        "photo albums and their captions": 1,
        "other": 2,
    }


@pytest.mark.parametrize("platform", ["X", "Mastodon", "Facebook", "Threads", "ChatGPT"])
def test_a_renamed_file_is_known_by_its_content(write, platform):
    name, content = next(iter(EXPORTS[platform].items()))
    with open_posts(write(f"mine.{name.rpartition('.')[2]}", content)) as export:
        assert export.platforms == [platform]
        assert next(export.posts).time == NOON


@pytest.mark.parametrize("name", ["posts.json", "comments.json", "conversations.json"])
def test_a_json_array_is_a_table_under_any_name(write, name):
    assert [post.text for post in read(write(name, '[{"text": "hello"}]'))] == ["hello"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("your_posts_1.html", "ask Facebook for one in JSON"),
        ("content/posts_1.html", "ask Instagram for one in JSON"),
        ("WhatsApp Chat with Bo.txt", "WhatsApp exports are not supported"),
        ("Takeout/YouTube/comments.csv", "Google Takeout exports are not supported"),
        ("notes.doc", r"no posts of a supported platform \(X, "),
    ],
)
def test_a_folder_that_cannot_be_read_is_called_what_it_is(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read(unpacked(tmp_path, {name: "some text"}))


def test_a_title_is_read_with_its_post(write):
    path = write("p.csv", "title,text\nFired,Today\n")
    assert (read(path)[0].text, read(path, Columns("text"))[0].text) == ("Fired\n\nToday", "Today")


def test_an_export_that_a_spreadsheet_has_saved_again(write):
    (post, _) = read(
        write("tweets.csv", "My tweets\n" + OLD_TABLE.replace('"tweet_id', '"Tweet ID'))
    )
    assert (post.text, post.url) == ("Tea & toast", "https://x.com/i/web/status/11")


@pytest.mark.parametrize("record", [{"permalink": "", "subreddit": ""}, {"ShareCommentary": ""}])
def test_records_in_json_are_not_taken_for_a_platform_s_csv(write, record):
    with open_posts(write("mine.json", json.dumps([record | {"text": "a"}]))) as source:
        assert (source.platforms, [post.text for post in source.posts]) == ([], ["a"])


def test_a_zipped_table(tmp_path):
    folder = unpacked(tmp_path, {"mine.csv": "text\nhello\n"})
    (post,) = read(tmp_path / shutil.make_archive(tmp_path / "mine", "zip", folder))
    assert post.text == "hello"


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
    monkeypatch.setattr(json_formats, "_BLOCK", block)
    texts = ['], {"' * length for length in range(40)]
    assert [post.text for post in read(write("tweets.js", tweets(*texts)))] == texts


def test_memory_does_not_grow_with_the_export(write, monkeypatch):
    monkeypatch.setattr(text, "_EXAMINED_BYTES", 1000)

    def peak(count):
        with open_posts(write("tweets.js", tweets(*["word " * 200] * count))) as export:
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
        ("your_posts_1.json", '[{"data": "secret"', "the JSON is damaged"),
        ("threads_and_replies.json", '{"a": [{"b": "secret"}]}', "item 1: this is not a post"),
        ("repo.car", "secret", "Bluesky repository is incomplete"),
        ("_chat.txt", "[02/01/2025, 10:00:00] Jo: secret", "WhatsApp exports are not supported"),
        ("result.json", '{"chats": ["secret"]}', "Telegram exports are not supported"),
        ("conversations.json", '[{"chat_messages": []}]', "Claude exports are not supported"),
        ("likes.json", '[{"like": "secret"}]', "no column is named 'text'"),
        ("a.zip", "secret", "not an archive"),
        ("a.tar.gz", "secret", "not an archive"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_and_no_post_is_quoted(write, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(write(name, content))
    assert "secret" not in str(caught.value).partition(name)[2]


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
    monkeypatch.setattr(json_formats, "MAX_ITEM", 1000)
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
