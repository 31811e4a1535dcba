"""A Subsonic server that behaves as Navidrome's source shows, and fails on request."""

import hashlib
import http.server
import json
import threading
import urllib.parse

PASSWORD = "sesame"


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send(self, kind, body, length=None, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": length, **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, error=None, **payload):
        if error is not None:
            payload = {
                "error": {"code": error, "message": "wrong" if error == 40 else f"no, {PASSWORD}"}
            }
        whole = {"status": "ok" if error is None else "failed", "version": "1.16.1", **payload}
        self.send("application/json", json.dumps({"subsonic-response": whole}).encode())

    def do_GET(self):
        mock = self.server
        address = urllib.parse.urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        lists = urllib.parse.parse_qs(f"{address.query}&{form}", keep_blank_values=True)
        query = {name: values[0] for name, values in lists.items()}
        method = address.path.rsplit("/")[-1].removesuffix(".view")
        mock.calls.append((method, lists))
        song = mock.songs.get(query.get("id"))
        fault = mock.faults.get((method, query.get("id")), mock.faults.get(method))
        if mock.redirect and not address.path.startswith("/moved"):
            self.send("text/plain", b"", status=302, Location=mock.redirect + self.path)
        elif query.get("t") != hashlib.md5((PASSWORD + query.get("s", "")).encode()).hexdigest():
            self.answer(40)
        elif isinstance(fault, int):
            self.answer(fault)
        elif method == "search3":
            # It gives fewer than it is asked for.
            page = [] if fault else list(mock.songs.values())[int(query["songOffset"]):][:4]
            self.answer(searchResult3={"song": [each["entry"] for each in page]} if page else {})
        elif method in ("getSong", "download", "stream") and not song:
            self.answer(70)
        elif method == "getSong":
            self.answer(song=song["entry"])
        elif method in ("download", "stream"):
            body = song["bytes"][: len(song["bytes"]) // (2 if fault else 1)]
            self.send("audio/mpeg", body, None if fault == "cut silently" else len(song["bytes"]))
        elif method == "getPlaylists":
            self.answer(playlists={"playlist": mock.playlists})
        else:
            self.answer()

    do_POST = do_GET


class MockNavidrome(http.server.ThreadingHTTPServer):
    def __init__(self, clean_up):
        super().__init__(("127.0.0.1", 0), Handler)
        self.songs, self.faults, self.calls, self.playlists, self.redirect = {}, {}, [], [], ""
        self.url = f"http://ann@localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        clean_up(self.server_close)
        clean_up(self.shutdown)

    def put(self, id, file, title, artist):
        content = file.read_bytes()
        self.songs[id] = {
            "bytes": content,
            "entry": {
                "id": id,
                "isDir": False,
                "title": title,
                "artist": artist,
                "artistId": f"id of {artist}",
                "album": "[Unknown Album]",
                "size": len(content),
                "duration": 5,
                "path": f"{artist}/[Unknown Album]/{title}.mp3",
            },
        }

    def take_calls(self, method):
        calls, self.calls = self.calls, []
        return [parameters for name, parameters in calls if name == method]
