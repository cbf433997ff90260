"""A file server on the loopback address, which can be told to misbehave."""

import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.redirects = {}
        self.faults = []  # one for each coming request: a status, ("drop", bytes to send first), "hang up" or None
        self.tells_lengths = True
        self.tells_versions = True
        self.honours_ranges = True
        self.requests = []  # (path, first byte asked for)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.requests.append((path, start))
        fault = server.faults.pop(0) if server.faults else None
        if fault == "hang up":
            return None
        if isinstance(fault, int):
            return self.answer(fault, {"Retry-After": 0})
        if path in server.redirects:
            return self.answer(302, {"Location": server.redirects[path]})
        if path not in server.files:
            return self.answer(404, {})
        content = server.files[path]
        start *= server.honours_ranges
        if start and start >= len(content):
            return self.answer(416, {"Content-Range": f"bytes */{len(content)}"})
        headers = {}
        if server.tells_versions:
            headers["ETag"] = zlib.crc32(content)
        if server.tells_lengths or start:
            headers["Content-Length"] = len(content) - start
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        return self.answer(206 if start else 200, headers, content[start:][: fault[1] if fault else None])

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
