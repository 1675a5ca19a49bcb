"""Downloads, against a mock of the Hugging Face Hub that lives in this process."""

import hashlib
import shutil
import socket
from pathlib import Path

import httpx2
import pytest
from huggingface_hub import constants, set_client_factory, snapshot_download
from huggingface_hub.utils._http import default_client_factory
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Router

from tests.token_mtl.encoders.tiny import tiny_encoder
from tests.token_mtl.small_detector import small_detector
from token_mtl import Detector, SentenceEncoder, TokenError

TEXTS = ["I have asthma", "the train was on time"]


class MockHub:
    """Attributes:
    failure: A file's name, and the exception that a request for its content raises.
    """

    def __init__(self):
        self.commits, self.main, self.requests, self.failure = {}, {}, [], None

    def publish(self, name, folder):
        files = {x.relative_to(folder).as_posix(): x.read_bytes() for x in folder.rglob("*.*")}
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        self.commits[commit], self.main[name] = files, commit
        return commit

    def answer(self, request):
        self.requests.append(request)
        _, owner, model, *rest = request.url.path.removeprefix("/api/models").split("/")
        name = f"{owner}/{model}"
        if name not in self.main:
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        action, revision, *path = rest or ("revision", "main")
        commit = self.main[name] if revision == "main" else revision
        files = self.commits[commit]
        if action == "revision":
            siblings = [{"rfilename": file} for file in files]
            return httpx2.Response(200, json={"id": name, "sha": commit, "siblings": siblings})
        if action == "tree":
            entries = [
                {"type": "file", "path": file, "size": len(content), "oid": _digest(content)}
                for file, content in files.items()
            ]
            return httpx2.Response(200, json=entries)
        file = "/".join(path)
        if request.method == "GET" and self.failure and self.failure[0] == file:
            raise self.failure[1]
        headers = {"X-Repo-Commit": commit, "ETag": _digest(files[file])}
        return httpx2.Response(200, headers=headers, content=files[file])


def _digest(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    """The folders of some encoders, each with its embeddings of `TEXTS`."""
    kinds = {"plain": ("xlm-roberta", "cls", 0), "newer": ("xlm-roberta", "cls", 1)}
    kinds["other"] = "xlm-roberta", "max", 0
    folders = {name: tmp_path_factory.mktemp(name) for name in kinds}
    return {x: (folders[x], tiny_encoder(folders[x], *kinds[x]).encode(TEXTS)) for x in kinds}


@pytest.fixture
def hub(encoders, tmp_path, monkeypatch):
    hub = MockHub()

    def refuse(*arguments, **_):
        hub.requests.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.chdir(tmp_path)
    for name in ("plain", "other"):
        hub.publish(f"acme/{name}", encoders[name][0])
    set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(hub.answer)))
    yield hub
    set_client_factory(default_client_factory)


def embed(name):
    return SentenceEncoder(name, float32=True).encode(TEXTS)


@pytest.mark.parametrize("kind", ["plain", "other"])
def test_there_is_no_request_after_the_first_download(hub, encoders, kind):
    small_detector(encoder=f"acme/{kind}").save("model")
    assert hub.requests
    hub.requests.clear()
    assert_allclose(embed(f"acme/{kind}"), encoders[kind][1], atol=1e-4)
    Detector.load("model").predict(TEXTS)
    assert not hub.requests


@pytest.mark.parametrize("file", ["config.json", "sentence_bert_config.json", "model.safetensors"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_the_next_run_finishes_an_interrupted_download(hub, encoders, file, error):
    hub.failure = file, error()
    with pytest.raises((KeyboardInterrupt, TokenError), match=r"^$|encoder.*next run finishes"):
        embed("acme/plain")
    hub.failure = None
    assert_allclose(embed("acme/plain"), encoders["plain"][1], atol=1e-4)


@pytest.mark.parametrize("missing", ["tokenizer.json", "1_Pooling/*", "model.safetensors"])
def test_another_programs_partial_download_is_finished(hub, encoders, missing):
    snapshot_download("acme/plain", ignore_patterns=missing)
    assert_allclose(embed("acme/plain"), encoders["plain"][1], atol=1e-4)


def test_a_saved_model_keeps_to_its_encoders_revision(hub, encoders, tmp_path, monkeypatch):
    detector, first = small_detector(encoder="acme/plain"), hub.main["acme/plain"]
    detector.save("model")
    hub.publish("acme/plain", encoders["newer"][0])
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "on another machine"))
    assert_allclose(embed("acme/plain"), encoders["newer"][1], atol=1e-4)
    loaded = Detector.load("model")
    assert loaded.features.sentence_encoder.revision == first
    assert_frame_equal(loaded.predict_proba(TEXTS), detector.predict_proba(TEXTS))


def test_a_model_of_sentence_transformers_needs_no_owner(hub, encoders):
    hub.publish("sentence-transformers/short", encoders["plain"][0])
    assert SentenceEncoder("short").name == "sentence-transformers/short"


def test_a_detector_loads_from_a_repository(hub):
    older, newer = small_detector(), small_detector().with_thresholds(0.9)
    commits = []
    for detector in (older, newer):
        detector.save("model")
        commits.append(hub.publish("acme/detector", Path("model")))
    for _ in range(2):
        hub.requests.clear()
        assert Detector.load("acme/detector").fingerprint() == newer.fingerprint()
        assert Detector.load(f"acme/detector@{commits[0]}").fingerprint() == older.fingerprint()
    assert not hub.requests


def test_an_unknown_name(hub):
    with pytest.raises(TokenError, match="encoder 'acme/absent' could not be downloaded"):
        embed("acme/absent")
    with pytest.raises(TokenError, match="no folder acme/absent, and the repository"):
        Detector.load("acme/absent")


@pytest.mark.parametrize("name", ["typo", "runs/typo", "./acme/x", "a/b/c", Path("acme/x")])
def test_a_mistyped_folder_is_not_sent_to_the_hub(hub, name):
    Path("runs").mkdir()
    with pytest.raises(FileNotFoundError, match=r"no model\.safetensors"):
        Detector.load(name)
    assert not hub.requests


def test_an_interrupted_download_of_a_router_is_finished(hub, encoders, tmp_path):
    route = list(SentenceTransformer(str(encoders["plain"][0]), device="cpu"))
    router = Router.for_query_document(query_modules=route, document_modules=route)
    SentenceTransformer(modules=[router]).save("router", create_model_card=False)
    hub.publish("acme/router", tmp_path / "router")
    snapshot_download("acme/router", ignore_patterns="document*/model.safetensors")
    assert_allclose(embed("acme/router"), encoders["plain"][1], atol=1e-4)


def test_an_encoder_cannot_bring_its_own_code(hub, encoders, tmp_path):
    folder = Path(shutil.copytree(encoders["plain"][0], tmp_path / "custom"))
    (folder / "modules.json").write_text('[{"name": "0", "path": "", "type": "own.Module"}]')
    (folder / "own.py").write_text("raise SystemExit")
    hub.publish("acme/custom", folder)
    with pytest.raises(TokenError, match="third-party code"):
        embed("acme/custom")
