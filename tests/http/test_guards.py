"""What the HTTP port refuses, and what it bears."""

import concurrent.futures
import http.client
import json
import os
import re
import shutil
import signal
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import BIN, make_tune, until
from web import WebLibrary


class GuardTest(unittest.TestCase):
    def start(self, *options):
        self.library = WebLibrary(self.addCleanup, *options)
        self.song = make_tune(self.library.music / "song.wav", 220, 3).read_bytes()
        return self.library

    def test_only_listed_sites_may_call(self):
        library = self.start("--allow-origin", "https://Shop.example/,http://localhost:3000")
        for headers in (
            {"Origin": "https://other.example"},
            {"Origin": "null"},
            {"Origin": "https://shop.example.evil"},
            {"Origin": "http://127.0.0.1:1"},
            {"Host": "rebound.example"},
            {"Host": "rebound.example:80", "Origin": "http://rebound.example:80"},
        ):
            response = library.request("/v1/Add?source.uri=x", self.song, headers)
            self.assertEqual(response.status, 403, headers)
            self.assertIsNone(response.getheader("Access-Control-Allow-Origin"))
        self.assertEqual(library.call("GetInfo")["trackCount"], "0")
        for method in ("OPTIONS", "POST"):
            response = library.request(
                "/v1/GetInfo", b"", {"Origin": "https://shop.example"}, method
            )
            self.assertEqual(
                (response.status, response.getheader("Access-Control-Allow-Origin")),
                (200, "https://shop.example"),
            )
        self.assertEqual(library.request("/v1/DeleteTracks?ids=1", method="GET").status, 400)

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_without_tokens_another_user_is_refused(self):
        library = self.start()
        done = subprocess.run(
            [shutil.which("curl"), "-s", "-d", "{}", f"{library.host}/v1/GetInfo"],
            user="nobody",
            capture_output=True,
        )
        self.assertEqual(json.loads(done.stdout)["error"]["status"], "PERMISSION_DENIED")

    def test_tls_tokens_and_client_certificates_are_those_of_grpc(self):
        keys = Path(self.enterContext(tempfile.TemporaryDirectory())) / "keys"
        subprocess.run([BIN / "akin-server", "init", keys], check=True, capture_output=True)
        library = self.start("--config", keys / "server.conf", "--client-ca", keys / "cert.pem")
        tls = ssl.create_default_context(cafile=keys / "cert.pem")

        def add(token):
            headers = (
                {"Authorization": f"Bearer {(keys / token).read_text().strip()}"} if token else {}
            )
            return library.request(
                "/v1/Add?source.uri=x",
                self.song,
                headers,
                connection=http.client.HTTPSConnection(library.host, context=tls),
            )

        self.assertRaises(OSError, add, "write.token")
        tls.load_cert_chain(keys / "cert.pem", keys / "key.pem")
        self.assertEqual(
            [add(token).status for token in ("", "read.token", "write.token")], [401, 403, 200]
        )
        self.assertRaises((OSError, http.client.HTTPException), library.call, "GetInfo")
        self.assertNotIn((keys / "write.token").read_text().strip(), library.server.log.read_text())

    def test_beyond_loopback_it_needs_tls_and_a_token(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        done = subprocess.run(
            [
                BIN / "akin-server",
                "--db",
                f"{folder}/a.db",
                "--listen",
                "127.0.0.1:0",
                "--http",
                "0.0.0.0:0",
            ],
            capture_output=True,
            text=True,
        )
        self.assertIn("needs TLS and a token", done.stderr)

    def test_bad_requests_are_refused_in_bounded_memory(self):
        library = self.start("--idle-seconds", "1")

        def peak_mib():
            status = Path(f"/proc/{library.server.process.pid}/status").read_text()
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10

        before = peak_mib()
        for body, cause in (
            (b"{", "not a valid SimilarRequest"),
            (b"[1]", "not a valid"),
            (b'{"sedes": []}', "sedes"),
            (b'{"k": "\xff"}', "not a valid"),
            (b'{"seeds":' + b"[" * 9_000_000, "nested more than"),
            (b" " * (17 << 20), "limit of 16 MiB"),
        ):
            self.assertIn(cause, library.refusal("Similar", body))
        endless = library.request("/v1/Similar", (b" " * (1 << 20) for _ in range(200)))
        self.assertIn(b"limit of 16 MiB", endless.body)
        for head, body, cause in (
            ("POST /v1/Similar HTTP/1.1\r\nContent-Length: 99999999999", b"", b"limit of 16 MiB"),
            (
                "POST /v1/Describe HTTP/1.1\r\nContent-Length: 99999999999",
                b"RIFF",
                b"limit of 8 GiB",
            ),
            (
                "POST /v1/Add?source.uri=x HTTP/1.1\r\nContent-Length: 999999",
                self.song[:200000],
                b"stalled",
            ),
            ("POST /v1/GetInfo HTTP/1.1\r\nContent-Length: 2", b"{", b"stalled"),
            ("POST /v1/GetInfo HTTP/1.1\r\nX: " + "x" * 999999, b"", b"not valid HTTP"),
            (
                "POST /v1/GetInfo HTTP/1.1\r\nTransfer-Encoding: chunked",
                b"1;" + b"x" * 999999,
                b"not valid HTTP",
            ),
            ("POST /v1/GetInfo HTTP/1.1\r\nContent-Encoding: gzip", b"", b"compressed"),
            ("\x16\x03\x01", b"", b"not valid HTTP"),
        ):
            self.assertIn(cause, library.send_raw(head, body))
        self.assertEqual(library.call("GetInfo")["trackCount"], "0")
        self.assertLess(peak_mib() - before, 150)

    def test_a_request_inside_a_refused_one_is_not_obeyed(self):
        library = self.start()
        inner = f"POST /v1/GetInfo HTTP/1.1\r\nHost: {library.host}\r\n\r\n".encode()
        answer = library.send_raw(
            f"POST /v1/GetInfo HTTP/1.1\r\nOrigin: null\r\nContent-Length: {len(inner)}", inner
        )
        self.assertEqual(answer.count(b"HTTP/1.1"), 1)

    def test_overload_says_when_to_try_again_and_is_counted(self):
        library = self.start("--analyses", "1", "--queue-seconds", "0", "--metrics", "127.0.0.1:0")
        tasks = Path(f"/proc/{library.server.process.pid}/task")
        decoder = int("".join(file.read_text() for file in tasks.glob("*/children")).split()[0])
        os.kill(decoder, signal.SIGSTOP)
        with concurrent.futures.ThreadPoolExecutor() as pool:
            both = [
                pool.submit(library.request, f"/v1/Add?source.uri={n}", self.song) for n in (1, 2)
            ]
            refused = next(concurrent.futures.as_completed(both)).result()
            os.kill(decoder, signal.SIGCONT)
        self.assertEqual((refused.status, refused.getheader("Retry-After")), (429, "1"))
        self.assertEqual(sorted(each.result().status for each in both), [200, 429])
        metrics = http.client.HTTPConnection(library.server.said(r"metrics on (.*)\n"))
        page = library.request("/metrics", method="GET", connection=metrics).body
        self.assertIn(b'akin_failures_total{cause="overload"} 1', page)

    def test_idle_connections_give_way_and_busy_ones_stay_open(self):
        library = self.start()
        idle = [library.connect() for _ in range(600)]

        def ask_often(_):
            connection = http.client.HTTPConnection(library.host)
            self.addCleanup(connection.close)
            ports = set()
            for _ in range(20):
                connection.request("POST", "/v1/GetInfo", b"{}")
                self.assertEqual(json.loads(connection.getresponse().read())["trackCount"], "0")
                ports.add(connection.sock.getsockname()[1])
            return len(ports)

        with concurrent.futures.ThreadPoolExecutor(64) as pool:
            self.assertEqual(set(pool.map(ask_often, range(64))), {1})
        until(lambda: idle[0].recv(1) == b"")
        library.server.stop()
        self.assertEqual(library.server.process.returncode, 0)
