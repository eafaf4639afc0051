"""A web server on loopback, from which images are imported. It lasts as long as the process."""

import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DATA = b"disk" * (1 << 18)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """`/to/URL` redirects, and `/short` breaks off."""
        self.server.asked.append((self.headers["Host"], self.path))
        status = 302 if self.path.startswith("/to/") else 404 if self.path == "/missing" else 200
        self.send_response(status)
        self.send_header("Location", self.path.removeprefix("/to/"))
        self.send_header("Content-Length", str(len(DATA) + (self.path == "/short")))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(DATA)

    def log_message(self, *_):
        pass


@cache
def started():
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.asked = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def allowed_for(cloud):
    """Let a cloud download from the server, and return the server's URL."""
    host = f"127.0.0.1:{started().server_port}"
    if not cloud.node.images.settings.download_hosts:
        cloud.restart(f"image.download_hosts=['{host}']")
    return f"http://{host}"
