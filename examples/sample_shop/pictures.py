"""Serves a picture of each product on loopback, drawn from the storefront's art."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .products import COLOURS, KINDS

ART = (Path(__file__).parents[1] / "storefront/static/art.svg").read_text(encoding="utf-8")
PICTURES = {
    f"/{colour}-{kind}.svg": (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 2 128 96" color="{tone}">{ART}'
        f'<rect x="-4" width="128" height="100" fill="{tone}" opacity=".14"/>'
        f'<use href="#{kind}"/></svg>'
    ).encode()
    for kind in KINDS
    for colour, tone in COLOURS.items()
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path not in PICTURES:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "image/svg+xml")
        self.send_header("Cache-Control", "max-age=3600")
        self.end_headers()
        self.wfile.write(PICTURES[self.path])

    def log_message(self, format: str, *args: object) -> None:
        """A line for each picture would push the console's address off the screen."""


class Server(ThreadingHTTPServer):
    # A browser asks for several pictures at once.
    request_queue_size = 64


@contextmanager
def serving_pictures() -> Iterator[str]:
    """Gives the URL under which the pictures are."""
    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
