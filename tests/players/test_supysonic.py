"""A Subsonic source and its playlists, against Debian's Supysonic."""

import json
import shutil
import socket
import subprocess
import urllib.parse
import urllib.request

from programs import REAL_DATA, LibraryTest, free_port, make_tune, until

PASSWORD = "sésame & 100%"

# Of the real files, these have no second of sound, and fail the run that first meets them.
TOO_SHORT = 4 if REAL_DATA else 0
FIRST_STATUS = min(TOO_SHORT, 1)


class SupysonicTest(LibraryTest):
    def setUp(self):
        super().setUp()
        if REAL_DATA:
            shutil.copytree(REAL_DATA / "library", self.music, dirs_exist_ok=True)
        for n in range(6):
            make_tune(
                self.music / "A & B" / f"{n} ü.mp3",
                110 + 50 * n,
                5,
                title=f"Song {n}",
                artist=f"Artist {n}",
                album="Tunes",
            )
        self.count = len(list(self.music.rglob("*.[mM][pP]3"))) - TOO_SHORT
        (self.folder / "supysonic.conf").write_text(
            f"[base]\ndatabase_uri = sqlite:///{self.folder}/s.db\n[webapp]\n"
            f"cache_dir = {self.folder}/cache\n[daemon]\nsocket = {self.folder}/daemon.sock\n"
        )
        self.manage("user", "add", "ann", "-p", PASSWORD)
        self.manage("folder", "add", "lib", self.music)
        self.scan()
        self.port = free_port()
        self.library.start(
            "supysonic-server",
            "--server",
            "waitress",
            "--host",
            "127.0.0.1",
            "--port",
            str(self.port),
        )

        def is_up():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(is_up)
        self.url = f"http://ann@127.0.0.1:{self.port}"
        self.label = f"subsonic.localhost.{self.port}"
        self.library.environment["AKIN_SUBSONIC_PASSWORD"] = PASSWORD

    def manage(self, *arguments):
        subprocess.run(
            ["supysonic-cli", *arguments], cwd=self.folder, check=True, capture_output=True
        )

    def scan(self):
        self.manage("folder", "scan", "--foreground", "lib")

    def ask(self, method, **parameters):
        query = urllib.parse.urlencode(
            {"u": "ann", "p": PASSWORD, "c": "test", "v": "1.10.2", "f": "json", **parameters}
        )
        with urllib.request.urlopen(
            f"http://127.0.0.1:{self.port}/rest/{method}.view?{query}"
        ) as answer:
            return json.load(answer)["subsonic-response"]

    def expect_saved(self, *command):
        tracks = self.library.ask(*command, "--save-to", self.url, "--name", "Daily & ü")[0][
            "tracks"
        ]
        [playlist] = self.ask("getPlaylists")["playlists"]["playlist"]
        self.assertEqual(playlist["name"], "Daily & ü")
        songs = self.ask("getPlaylist", id=playlist["id"])["playlist"]["entry"]
        self.assertEqual(
            [song["id"] for song in songs], [track["labels"][self.label] for track in tracks]
        )
        return len(songs)

    def test_its_songs_are_added_once_listed_and_missed(self):
        self.assertEqual(self.library.add(self.url, status=FIRST_STATUS)["added"], self.count)
        again = self.library.add(self.url)
        self.assertEqual((again["uploaded"], again["unchanged"]), (0, self.count))
        # A long list does not fit an address.
        wanted = 150 if REAL_DATA else 5
        self.assertEqual(
            self.expect_saved("playlist", "Song 0 Tunes", "-k", str(wanted), "--any-sound"), wanted
        )
        self.assertEqual(self.expect_saved("path", "Song 5 Tunes", "Song 1 Tunes", "-k", "3"), 3)

        song = self.music / "A & B" / "3 ü.mp3"
        [before] = self.library.ask("list", "Song 3 Tunes", "--album", "Tunes")
        song.rename(self.folder / "away.mp3")
        self.scan()
        seeds = ("Song 0 Tunes", before["id"], "-k", "3")
        saving = self.library.run("path", *seeds, "--save-to", self.url, "--name", "Short")
        self.assertIn("1 song left out", saving.stderr)
        self.assertEqual(self.library.add(self.url)["tracksGoneMissing"], 1)
        self.assertEqual(
            [track["id"] for track in self.library.ask("list", "--missing")], [before["id"]]
        )
        (self.folder / "away.mp3").rename(song)
        self.scan()
        back = self.library.add(self.url)
        self.assertEqual((back["tracksBack"], back["uploaded"]), (1, 0))
        self.assertNotEqual(
            self.library.ask("info", before["id"])[0]["labels"][self.label],
            before["labels"][self.label],
        )

    def test_files_that_the_library_has_from_disk_are_linked(self):
        self.library.add(self.music, status=FIRST_STATUS)
        summary = self.library.add(self.url, status=FIRST_STATUS)
        self.assertEqual((summary["linked"], summary["uploaded"]), (self.count, TOO_SHORT))
        self.assertEqual(len(self.library.ask("list")), self.count)
        self.assertEqual(
            self.expect_saved("playlist", "Song 0 Tunes", "-k", "3", "--any-sound"), 3
        )

    def test_downloaded_tracks_give_way_to_files_that_are_added_later(self):
        self.library.add(self.url, status=FIRST_STATUS)
        self.library.add(self.music, status=FIRST_STATUS)
        for gone in (self.count, 0):
            self.assertEqual(self.library.add(self.url)["tracksGoneMissing"], gone)
            self.assertEqual(
                [track["uri"][:5] for track in self.library.ask("list", "--label", self.label)],
                self.count * ["file:"],
            )
