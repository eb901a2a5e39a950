"""Enough of the Hugging Face Hub's HTTP API, in memory, for its real clients to push to and load from."""

import base64
import hashlib
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from threading import Thread
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from huggingface_hub import constants

TOKEN = "hf_loopback_test_token"
API = re.compile(r"/api/(model|dataset|space)s/([^/]+/[^/]+)(?:/([\w-]+)/?([^/]*)/?(.*))?")
DOWNLOAD = re.compile(r"/(?:(dataset|space)s/)?([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")

TRUNCATED = "truncated"  # a fault that closes the connection halfway through the response body


@dataclass(frozen=True)
class Fault:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


def compute_blob_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@dataclass
class StoredRepo:
    private: bool
    commits: dict = field(default_factory=dict)
    sdk: str | None = None

    def __post_init__(self):
        self.commit({".gitattributes": b"*.safetensors filter=lfs\n"})

    def commit(self, files):
        self.head = compute_blob_id(
            repr((len(self.commits), {name: compute_blob_id(files[name]) for name in files})).encode()
        )
        self.commits[self.head] = self.files = files


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.requests = []
        # Maps a regular expression over "METHOD path body" to a Fault, an HTTP status, TRUNCATED, or None,
        # which closes the connection without a response.
        self.faults = {}


@contextmanager
def serve_hub():
    """Start a LoopbackHub, and point the clients of this process and of its children at it."""
    with LoopbackHub() as hub, pytest.MonkeyPatch.context() as patch:
        Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        patch.delenv("HF_HUB_OFFLINE", raising=False)
        patch.setenv("HF_ENDPOINT", hub.url)
        patch.setenv("HF_TOKEN", TOKEN)
        try:
            yield hub
        finally:
            hub.shutdown()


class HubRequestHandler(BaseHTTPRequestHandler):
    is_truncated = False

    def log_message(self, *_):
        pass

    def send_reply(self, body, status=200, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if self.is_truncated else body)

    def send_not_found(self, resource, **headers):
        self.send_reply(
            {"error": f"{resource} not found"}, 404, {"X-Error-Code": f"{resource}NotFound", **headers}
        )

    def route_request(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append((self.command, path))
        for pattern, fault in hub.faults.items():
            if not re.search(pattern, f"{self.command} {path} {self.body[:200]}"):
                continue
            if fault is None:
                return None
            if fault == TRUNCATED:
                self.is_truncated = True
                break
            fault = Fault(fault) if isinstance(fault, int) else fault
            return self.send_reply({"error": fault.message}, fault.status, fault.headers)
        is_authenticated = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if not is_authenticated and (
            self.headers.get("Authorization") or self.command not in ("GET", "HEAD")
        ):
            return self.send_reply(
                {}, 401, {"X-Error-Message": "Invalid credentials in Authorization header"}
            )
        if path == "/api/validate-yaml":
            return self.send_reply({})
        if path == "/api/repos/create":
            return self.create_repository(json.loads(self.body))
        match = API.fullmatch(path) or DOWNLOAD.fullmatch(path)
        kind, self.id, action, revision, name = match.groups() if match else [None] * 5
        self.repo = hub.repos.get((kind or "model", self.id))
        if not self.repo or (self.repo.private and not is_authenticated):
            return self.send_not_found("Repo")
        self.sha = self.repo.head if revision in (None, "", "main") else revision
        if self.sha not in self.repo.commits:
            return self.send_not_found("Revision")
        self.files = self.repo.commits[self.sha]
        handler = getattr(self, f"handle_{(action or 'revision').replace('-', '_')}", None)
        return handler(name) if handler else self.send_not_found("Entry")

    do_GET = do_HEAD = do_POST = do_PUT = route_request

    def create_repository(self, settings):
        key = settings.get("type", "model"), f"{settings['organization']}/{settings['name']}"
        if key in self.server.repos:
            return self.send_reply({"error": "exists"}, 409)
        self.server.repos[key] = StoredRepo(settings.get("visibility") == "private", sdk=settings.get("sdk"))
        return self.send_reply(
            {"url": f"{self.server.url}/{'' if key[0] == 'model' else key[0] + 's/'}{key[1]}"}
        )

    def handle_revision(self, _):
        siblings = [{"rfilename": name} for name in self.files]
        self.send_reply({"id": self.id, "sha": self.sha, "private": self.repo.private, "siblings": siblings})

    def handle_settings(self, _):
        self.repo.private = json.loads(self.body)["visibility"] == "private"
        self.send_reply({})

    def handle_preupload(self, _):
        blob_ids = {name: compute_blob_id(content) for name, content in self.files.items()}
        requested_paths = [file["path"] for file in json.loads(self.body)["files"]]
        regular = {"uploadMode": "regular", "shouldIgnore": False}
        self.send_reply(
            {"files": [{"path": name, "oid": blob_ids.get(name), **regular} for name in requested_paths]}
        )

    def handle_commit(self, _):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        self.repo.commit(files)
        url = f"{self.server.url}/{self.id}/commit/{self.repo.head}"
        self.send_reply({"commitUrl": url, "commitOid": self.repo.head})

    def list_entries(self):
        directories = {str(parent) for name in self.files for parent in PurePosixPath(name).parents[:-1]}
        return [{"type": "directory", "path": name, "oid": "0" * 40} for name in sorted(directories)] + [
            {"type": "file", "path": name, "size": len(content), "oid": compute_blob_id(content)}
            for name, content in self.files.items()
        ]

    def handle_tree(self, directory):
        recursive = "recursive=true" in self.path.lower()
        matching_entries = [
            entry
            for entry in self.list_entries()
            if PurePosixPath(directory)
            in list(PurePosixPath(entry["path"]).parents)[: None if recursive else 1]
        ]
        return self.send_reply(matching_entries) if matching_entries else self.send_not_found("Entry")

    def handle_paths_info(self, _):
        requested_paths = parse_qs(self.body.decode())["paths"]
        self.send_reply([entry for entry in self.list_entries() if entry["path"] in requested_paths])

    def handle_resolve(self, name):
        headers = {"X-Repo-Commit": self.sha}
        if name not in self.files:
            return self.send_not_found("Entry", **headers)
        content = self.files[name]
        headers["ETag"] = f'"{compute_blob_id(content)}"'
        if byte_range := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(byte_range[1]), min(int(byte_range[2] or len(content)), len(content) - 1)
            headers["Content-Range"] = f"bytes {start}-{end}/{len(content)}"
            return self.send_reply(content[start : end + 1], 206, headers)
        return self.send_reply(content, 200, headers)
