"""What `akin ui` refuses."""

import http.server
import socket
import threading

from programs import make_tune
from stage import TOKEN, Stage

TRY_FROM_ELSEWHERE = """
const [base, id, done] = arguments;
const audio = new Audio(`${base}/audio/${id}`);
const heard = new Promise((settle) => {
  audio.onloadedmetadata = () => settle(true);
  audio.onerror = () => settle(false);
});
const ask = (mode) => fetch(`${base}/v1/ListTracks`, {method: "POST", body: "{}", mode})
  .then((response) => response.ok, () => false);
Promise.all([heard, ask("cors"), ask("no-cors")]).then(done);
"""


class BlankSite(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>elsewhere</title>")

    def log_message(self, *arguments):
        pass


class GuardTest(Stage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.song = make_tune(cls.music / "song.mp3", 220, 3)
        cls.inside = cls.add(cls.song)

    def test_another_site_can_neither_drive_nor_read_it(self):
        site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankSite)
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)
        attempt = (TRY_FROM_ELSEWHERE, f"http://{self.host}", self.inside)
        self.open("playlist")
        self.until(lambda: self.calls("ListTracks") > 0)
        self.assertEqual(self.browser.execute_async_script(*attempt), [True, True, True])
        self.browser.get("about:blank")
        before = self.calls("ListTracks")
        for name in ("127.0.0.1", "elsewhere.test"):
            self.browser.get(f"http://{name}:{site.server_port}/")
            self.assertEqual(self.browser.execute_async_script(*attempt), [False, False, False])
        # A site whose name has come to stand for this machine.
        self.browser.get(f"http://elsewhere.test:{self.host.split(':')[1]}/")
        self.await_text("body", "only akin's own page")
        self.assertEqual(self.calls("ListTracks"), before)

    def test_a_request_inside_a_refused_one_is_not_obeyed(self):
        inner = f"GET /audio/{self.inside} HTTP/1.1\r\nHost: {self.host}\r\n\r\n"
        name, port = self.host.split(":")
        with socket.create_connection((name, int(port))) as connection:
            connection.sendall(
                f"POST /v1/GetInfo HTTP/1.1\r\nHost: {self.host}\r\nOrigin: null"
                f"\r\nContent-Length: {len(inner)}\r\n\r\n{inner}".encode()
            )
            answer = connection.makefile("rb").read()
        self.assertIn(b" 403 ", answer)
        self.assertEqual(answer.count(b"HTTP/1.1"), 1)

    def test_only_audio_under_the_folders_is_served(self):
        outside = make_tune(self.folder / "music-private" / "secret.mp3", 330, 3)
        swapped = make_tune(self.music / "swapped.mp3", 440, 3)
        disguised = self.music / "keys.txt"
        disguised.write_bytes(outside.read_bytes())
        ids = [self.add(path) for path in (outside, swapped, disguised)]
        swapped.unlink()
        swapped.symlink_to(outside)
        for track in ids:
            self.assertEqual(self.request(f"/audio/{track}")[0], 403)
            self.assertEqual(self.request(f"/page/timeline/{track}", body="{}")[0], 403)
            self.assertEqual(self.request(f"/cover/{track}")[0], 403)
        (self.music / "cover.jpg").symlink_to(self.folder / "library.db")
        self.assertEqual(self.request(f"/cover/{self.inside}")[0], 404)
        for path in ("/../library.db", "/audio/../../library.db", "/audio/999", f"/{self.song}"):
            self.assertEqual(self.request(path)[0], 404)
        self.open(f"explore?song={ids[0]}")
        self.one("#detail .play").click()
        self.await_text("#alert", "not an audio file in the folders")

    def test_ranges_give_the_right_bytes(self):
        content = self.song.read_bytes()
        cases = {
            "10-19": content[10:20],
            "100-": content[100:],
            "-5": content[-5:],
            "7-9999999": content[7:],
        }
        for wanted, expected in cases.items():
            answer = self.request(f"/audio/{self.inside}", {"Range": f"bytes={wanted}"})
            self.assertEqual(answer, (206, expected))
        beyond = {"Range": "bytes=9999999-"}
        self.assertEqual(self.request(f"/audio/{self.inside}", beyond)[0], 416)
        self.assertEqual(self.request("/app.js", beyond), self.request("/app.js"))

    def test_the_page_has_no_token_and_can_change_nothing(self):
        answers = [
            self.request("/"),
            self.request("/api.js"),
            self.request("/v1/GetInfo", body="{}"),
            self.request("/page/map", body="{}"),
        ]
        for status, body in answers:
            self.assertEqual(status, 200)
            self.assertNotIn(TOKEN.encode(), body)
        self.assertEqual(self.request("/v1/DeleteTracks", body='{"ids": [1]}')[0], 404)
