"""A server on loopback that responds as it is told to."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.audit.forger import as_file


@contextmanager
def serving(responses):
    """A server with set responses by path: evidence, or a status and headers. Yields its URL and requests.

    An iterator gives one response after another.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"]))
            response = responses.get(self.path, (404, {}))
            response = next(response) if isinstance(response, Iterator) else response
            status, headers = response if isinstance(response, tuple) else (200, {})
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(
                as_file({"detail": "No such thing."} if isinstance(response, tuple) else response).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
