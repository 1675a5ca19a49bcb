import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from token_mtl import Guidelines
from undershare import NormsService
from undershare.web.app import create_app, launch_path
from undershare.web.services import Services

ILL = "Comets are mostly made of ice. I was diagnosed with asthma today."


@pytest.mark.parametrize("text", [ILL, "", "Comets are mostly made of ice.", "მე მაქვს დიაბეტი"])
def test_check_answers_as_the_command_does(text, server, client, contacts, command):
    printed = json.loads(command("check", text, "--json", "-r", server.folder / "norms.db"))
    answer = client.post("/api/check", json={"text": text}).json()
    for finding in printed["aspects"]:
        finding["probability"] = pytest.approx(finding["probability"], abs=0.01)
    assert answer == printed


def test_batches_and_redaction(client):
    checked = client.post("/api/check/batch", json={"texts": [ILL, ""]}).json()
    assert [each["status"] for each in checked] == ["found", "not_checked"]
    redacted = client.post("/api/redact/batch", json={"texts": [ILL, ""]}).json()
    assert redacted == {"texts": ["Comets are mostly made of ice. [removed]", None]}
    one = client.post("/api/redact", json={"text": ILL, "aspects": ["age"]}).json()
    assert one == {"text": ILL}


def test_eight_clients_at_once_get_the_answers_of_one(server, client, contacts, posts):
    def answers(client):
        return [client.post("/api/check", json={"text": x["text"]}).json() for x in posts[:6]]

    def on_its_own_connection(_):
        with server.client() as own:
            return answers(own)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(on_its_own_connection, range(8))) == [answers(client)] * 8


def test_a_decision_is_recorded_without_its_text_and_changes_the_next_review(
    server, client, contacts
):
    draft = {"text": ILL, "to": ["family"]}
    assert client.post("/api/review", json=draft).json()["cleared"] == ["Mum", "Sis"]
    recorded = client.post("/api/record", json={"text": ILL, "to": ["Sis"], "hidden": ["mum"]})
    assert "health_condition" in recorded.json()["entry"]["title"]
    assert client.post("/api/review", json=draft).json()["cleared"] == ["Sis"]
    assert not any(b"asthma" in path.read_bytes() for path in server.folder.iterdir())


def test_a_minimised_form_passes_verify(server, client, command, tmp_path):
    answers = {"case_number": "007", "pension": 9000, "age": "85", "lost_abilities": 0}
    step = client.post("/api/forms/decide", json={"answers": answers}).json()
    assert (step["won"], step["open"]) == (["home_aid"], ["rent_aid"])
    form = client.post("/api/forms/minimize", json={"answers": answers}).json()
    assert form["sent"] == {"case_number": "007", "pension": "9000", "age": "85"}
    (tmp_path / "form.csv").write_text(form["csv"])
    assert "claim: 1" in command("minimize", server.folder / "rules.yaml", "form.csv", "--verify")


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("check", {"txt": ILL}, 422, "text"),
        ("check", {"text": 5}, 422, "string"),
        ("review", {"text": ILL, "too": ["Bob"]}, 422, "too"),
        ("review", {"text": ILL, "to": ["Wrok"]}, 400, "Work"),
        ("record", {"text": "", "to": ["Work"]}, 400, "could not be checked"),
        ("redact", {"text": ILL, "aspects": ["agee"]}, 400, "'age'"),
        ("forms/decide", {"answers": {"age": "old"}}, 400, "age"),
        ("forms/decide", {"answers": {"agee": 3}}, 400, "'age'"),
        ("forms/minimize", {"answers": {}, "claim": ["home_aide"]}, 400, "home_aid"),
        ("groups/import?name=../book.csv", {}, 422, "name"),
    ],
)
def test_a_mistake_gets_one_line(client, contacts, path, body, status, words):
    response = client.post(f"/api/{path}", json=body)
    assert response.status_code == status
    assert words in response.json()["error"]


@pytest.mark.parametrize("content", [b"{", b"\xff\xfe", b'{"text": "half \\ud83d an emoji"}'])
def test_broken_json_is_no_crash(client, content):
    headers = {"Content-Type": "application/json"}
    assert client.post("/api/check", content=content, headers=headers).status_code < 500


def test_every_endpoint_is_described_and_needs_the_token(server, client):
    paths = client.get("/openapi.json").json()["paths"]
    assert "/api/check" in paths
    calls = [(method, path) for path, methods in paths.items() for method in methods]
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        with server.client(headers=headers) as stranger:
            for method, path in [*calls, ("get", "/"), ("get", "/openapi.json")]:
                assert stranger.request(method, path).status_code == 401
            assert stranger.get(f"/api/groups?token={server.token}").status_code == 401


@pytest.mark.parametrize(
    "header", [{"Host": "example.com"}, {"Origin": "http://example.com"}, {"Origin": "null"}]
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(client, header):
    assert client.get("/api/groups", headers=header).status_code == 403


def test_an_oversized_request_is_refused_before_its_body_is_sent(server, client):
    host = server.url.removeprefix("http://")
    head = f"POST /api/check HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {server.token}\r\n"
    with socket.create_connection(("127.0.0.1", host.split(":")[1]), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: 2000000\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert client.post("/api/check", content=iter([b" " * 2**19] * 3)).status_code == 413


@pytest.fixture
def app(ready_made, tmp_path):
    services = Services(ready_made, Guidelines.published(), NormsService(tmp_path / "n.db"), None)
    return create_app(services, "secret", 8000)


def test_the_browser_s_link_works_once(app):
    client, link = TestClient(app, "http://127.0.0.1:8000"), launch_path(app, "secret")
    assert "secret" not in link
    assert [client.get(link).status_code for _ in range(2)] == [200, 401]


def test_a_bug_is_reported_without_the_text(app, monkeypatch, capsys):
    monkeypatch.setattr("token_mtl.Detector.explain", lambda _, texts: int(texts[0]))
    client = TestClient(app, "http://127.0.0.1:8000", headers={"Authorization": "Bearer secret"})
    assert client.post("/api/check", json={"text": ILL}).status_code == 500
    logged = capsys.readouterr().err
    assert "ValueError" in logged
    assert "asthma" not in logged
