import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

ROOT = Path(__file__).parents[3]
RULES = """\
required: [case_number]
rules:
  home_aid:
    - pension <= 30000 and age >= 80
    - lost_abilities >= 2
  rent_aid: tenure in [rented, shared] and not has_savings
"""
CONTACTS = """\
group,person
Family,Mum
Family,Sis
Work,Bob
Work,Dev
Climbing,Sis
Climbing,<b>Kit</b>
"""


@dataclass
class Server:
    url: str
    token: str
    folder: Path

    def client(self, **options):
        options.setdefault("headers", {"Authorization": f"Bearer {self.token}"})
        return httpx2.Client(base_url=self.url, timeout=120, trust_env=False, **options)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The real command, in a folder of its own. At the end it must have logged nothing."""
    folder = tmp_path_factory.mktemp("serve")
    (folder / "rules.yaml").write_text(RULES)
    options = "--port", "0", "--no-browser", "--rules", "rules.yaml"
    with subprocess.Popen(
        [sys.executable, "-m", "undershare", "serve", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            first_line = process.stdout.readline()
            link = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/\?token=([\w-]{32,})\n", first_line)
            assert link, first_line + process.stdout.read()
            process.stdout.readline()
            yield Server(link[1], link[2], folder)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stdout.read() == ""


@pytest.fixture(scope="module")
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture
def contacts(client):
    """Three groups with their circles. The posts and rules of earlier tests are gone."""
    headers = {"Content-Type": "application/octet-stream"}
    client.post("/api/groups/import?name=book.csv", content=CONTACTS, headers=headers)
    for post in client.get("/api/history").json():
        client.delete("/api/history", params={"id": post["id"]})
    for rule in client.get("/api/rules").json():
        client.post("/api/rules/drop", json={"sentence": rule["sentence"]})
    for group, circle in {"Family": "family", "Climbing": "casual_friends", "Work": None}.items():
        client.post("/api/groups/circle", json={"group": group, "circle": circle})
