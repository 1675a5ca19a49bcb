"""A warm `undershare serve`: the time of one check, and the rate for eight clients at once."""

import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pandas as pd

from benchmarks.harness import Setting
from undershare import NormsService, Post

_POSTS = Path(__file__).parent / "data" / "posts_apart.csv"
_CLIENTS = 8
_GROUPS, _GROUP_SIZE, _DECISIONS = 6, 25, 30


def warm_checks(setting: Setting) -> None:
    posts = pd.read_csv(_POSTS).query("split == 'test'").sample(240, random_state=0)
    texts = posts["text"].tolist()
    with TemporaryDirectory() as folder:
        repository = Path(folder, "norms.db")
        options = "--port", "0", "--no-browser", "--repository", str(repository)
        command = [sys.executable, "-m", "undershare", "serve", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            link = server.stdout.readline().strip()
            try:
                _latencies(link, texts[200:])
                _report("No repository", link, texts[:200])
                _fill(NormsService(repository), posts["aspect"].tolist()[:_DECISIONS])
                _report(f"{_GROUPS * _GROUP_SIZE} contacts, {_DECISIONS} posts", link, texts[:200])
            finally:
                server.terminate()


def _report(title: str, link: str, texts: list[str]) -> None:
    milliseconds = [1000 * seconds for seconds in _latencies(link, texts)]
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1]
    start = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        list(pool.map(lambda i: _latencies(link, texts[i::_CLIENTS]), range(_CLIENTS)))
    rate = len(texts) / (time.perf_counter() - start)
    print(f"{title}: median {median:.1f} ms, 95% in {slow:.1f} ms; {_CLIENTS} clients {rate:.0f}/s")


def _latencies(link: str, texts: list[str]) -> list[float]:
    parts = urlsplit(link)
    token = parts.query.removeprefix("token=")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection = HTTPConnection(parts.netloc)
    seconds = []
    for text in texts:
        start = time.perf_counter()
        connection.request("POST", "/api/check", json.dumps({"text": text}).encode(), headers)
        assert "status" in json.load(connection.getresponse())
        seconds.append(time.perf_counter() - start)
    return seconds


def _fill(norms: NormsService, aspects: list[str]) -> None:
    for group in range(_GROUPS):
        norms.join(f"group {group}", [f"person {group}.{i}" for i in range(_GROUP_SIZE)])
    for aspect in aspects:
        hidden = f"group {len(aspect) % _GROUPS}"
        norms.record(Post(attributes={"aspect": aspect}, new=True), ["everyone"], [hidden])
