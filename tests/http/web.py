"""Calls over HTTP."""

import http.client
import json
import socket
import urllib.parse

from programs import Library


class WebLibrary(Library):
    def __init__(self, clean_up, *options, **variables):
        super().__init__(clean_up, "--http", "127.0.0.1:0", *options, **variables)
        self.host = self.server.said(r"HTTP on (.*)\n")

    def request(self, path, body=b"", headers=None, method="POST", connection=None):
        """Returns the response, with its `body` read."""
        connection = connection or http.client.HTTPConnection(self.host)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def call(self, name, body=None, status=200, **query):
        """`body` is bytes, or what becomes JSON. In the query's names, __ stands for a dot."""
        fields = {key.replace("__", "."): value for key, value in query.items()}
        response = self.request(
            f"/v1/{name}?{urllib.parse.urlencode(fields, doseq=True)}",
            body if isinstance(body, bytes) else json.dumps(body or {}),
        )
        if response.status != status:
            raise AssertionError(f"{name} gave {response.status}: {response.body}")
        return json.loads(response.body)

    def refusal(self, name, body=None, status=400, **query):
        return self.call(name, body, status, **query)["error"]["message"]

    def connect(self):
        connection = socket.create_connection(("127.0.0.1", int(self.host.split(":")[1])))
        self.clean_up(connection.close)
        return connection

    def send_raw(self, head, body=b""):
        """Returns all that comes back until the server closes."""
        connection = self.connect()
        connection.sendall(f"{head}\r\nHost: {self.host}\r\n\r\n".encode() + body)
        return connection.makefile("rb").read()
