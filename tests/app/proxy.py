"""A loopback TCP proxy in front of a test server, to simulate a network outage."""

import socket
from contextlib import contextmanager, suppress
from dataclasses import replace
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread


class Proxy(ThreadingTCPServer):
    """`server` is the upstream server, with the proxy's port."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _ConnectionHandler)
        self.upstream, self.server = upstream, replace(upstream, port=self.server_address[1])
        self.is_online, self.connections = True, []

    def set_online(self, is_online):
        self.is_online = is_online
        while not is_online and self.connections:
            with suppress(OSError):
                self.connections.pop().shutdown(socket.SHUT_RDWR)


class _ConnectionHandler(BaseRequestHandler):
    def handle(self):
        address = "127.0.0.1", self.server.upstream.port
        if self.server.is_online:
            with suppress(OSError), socket.create_connection(address) as upstream:
                self.server.connections += [self.request, upstream]
                Thread(target=_forward_bytes, args=(upstream, self.request), daemon=True).start()
                _forward_bytes(self.request, upstream)


def _forward_bytes(source, destination):
    with suppress(OSError):
        while data := source.recv(65536):
            destination.sendall(data)
    with suppress(OSError):
        destination.shutdown(socket.SHUT_RDWR)


@contextmanager
def run_proxy(upstream):
    with Proxy(upstream) as proxy:
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.set_online(False)
            proxy.shutdown()
