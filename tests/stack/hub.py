"""A model hub on loopback that has one real model, and can be out of order."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Hub(ThreadingHTTPServer):
    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.url = model, f"http://127.0.0.1:{self.server_port}"
        self.refuses = lambda path: False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def content(self, path):
        name, folder = self.model.name, self.model.fetch()
        files = {file.name: file for file in folder.iterdir() if file.is_file()}
        if path.startswith(f"/api/models/{name}/tree/"):
            tree = [{"type": "file", "path": n, "size": f.stat().st_size, "oid": _tag(n)} for n, f in files.items()]
            return json.dumps(tree).encode()
        if path.startswith(f"/api/models/{name}"):
            return json.dumps({"id": name, "sha": folder.name}).encode()
        return files[path.rpartition("/")[2]].read_bytes() if path.startswith(f"/{name}/resolve/") else None


def _tag(name):
    return sha1(name.encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = urlsplit(self.path).path
        content = None if self.server.refuses(path) else self.server.content(path)
        self.send_response(403 if content is None else 200)
        self.send_header("Content-Length", len(content or b""))
        self.send_header("ETag", _tag(path.rpartition("/")[2]))
        self.send_header("X-Repo-Commit", self.server.model.fetch().name)
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass
