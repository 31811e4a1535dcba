"""A Subsonic source and the instant mix, against a mock of Navidrome."""

import json
import socket
import urllib.error
import urllib.parse
import urllib.request

from mock_navidrome import PASSWORD, MockNavidrome
from programs import LibraryTest, make_tune

TOKEN = "the-token-of-the-plugin"


class NavidromeTest(LibraryTest):
    def setUp(self):
        super().setUp()
        self.mock = MockNavidrome(self.addCleanup)
        self.url = self.mock.url
        self.label = f"subsonic.localhost.{self.mock.server_port}"
        self.library.environment["AKIN_SUBSONIC_PASSWORD"] = PASSWORD
        # All have one size, as clips of one length and rate do.
        for n in range(6):
            file = make_tune(
                self.music / f"{n}.mp3", 110 + 70 * n, 5, title=f"Song {n}", artist=f"A{n // 2}"
            )
            self.mock.put(f"id;{n}", file, f"Song {n}", f"A{n // 2}")

    def links(self):
        return {
            track["id"]: (track["title"], urllib.parse.unquote(track["labels"].get(self.label, "")))
            for track in self.library.ask("list")
        }

    def add(self, *options, status=0):
        """Returns the summary, with the number of downloads."""
        summary = self.library.add(self.url, *options, status=status)
        return {**summary, "downloads": len(self.mock.take_calls("download"))}

    def expect(self, summary, **figures):
        self.assertEqual({name: summary[name] for name in figures}, figures)

    def test_made_up_paths_are_linked_by_tags_or_else_by_audio(self):
        self.library.add(self.music)
        self.mock.songs["id;5"]["entry"]["title"] = "Named otherwise"
        self.expect(self.add(), linked=6, downloads=1, tracksAnalysed=0)
        self.assertEqual(
            sorted(self.links().values()), [(f"Song {n}", f"id;{n}") for n in range(6)]
        )
        self.expect(self.add(), unchanged=6, downloads=0)
        del self.mock.songs["id;2"]
        self.expect(self.add(), tracksGoneMissing=0)
        self.assertIn(("Song 2", ""), self.links().values())

    def test_changed_ids_and_tags_keep_tracks_and_edits(self):
        self.expect(self.add("--dry-run"), uploaded=6, downloads=0)
        self.expect(self.add("-j", "1"), added=6)
        self.library.run("tag", "1", "--genre", "Mine")
        self.mock.songs = {}
        for n in range(6):
            self.mock.put(
                f"new {n}", self.music / f"{n}.mp3", f"Song {n}" if n else "Retitled", f"A{n // 2}"
            )
        self.expect(self.add(), downloads=1, changed=1, tracksAnalysed=0, tracksGoneMissing=0)
        self.assertEqual(
            self.links(),
            {str(n + 1): (f"Song {n}" if n else "Retitled", f"new {n}") for n in range(6)},
        )
        track = self.library.ask("info", "1")[0]
        self.assertEqual((track["genre"], track["album"]), ("Mine", ""))

    def test_songs_that_only_their_ids_tell_apart_stay_apart(self):
        for n in range(6):
            self.mock.put(f"id;{n}", self.music / f"{n}.mp3", "Track", "[Unknown Artist]")
        self.expect(self.add(), added=6, tracksAnalysed=6)
        self.expect(self.add(), unchanged=6)

    def test_only_a_confirmed_absence_makes_a_track_missing(self):
        self.add()
        self.mock.faults = {"search3": "no songs"}
        self.expect(self.add(), unchanged=6, tracksGoneMissing=0)
        self.mock.faults = {"search3": "no songs", "getSong": 0}
        self.expect(self.add(status=1), failed=6, tracksGoneMissing=0)
        self.mock.faults = {"search3": 0}
        self.assertIn("error 0", self.library.run("add", self.url, status=1).stderr)
        self.mock.faults = {}
        del self.mock.songs["id;4"]
        self.expect(self.add(), tracksGoneMissing=1)
        self.library.run("--origin", self.label, "remove", "--missing")
        self.assertEqual((len(self.links()), self.library.ask("list", "--missing")), (5, []))

    def test_errors_and_short_downloads_store_nothing_and_are_tried_again(self):
        self.mock.faults = {
            ("download", "id;0"): "cut",
            ("download", "id;1"): "cut silently",
            ("download", "id;2"): 0,
            ("stream", "id;2"): 0,
            ("download", "id;3"): 50,
        }
        said = self.library.run("add", self.url, status=1).stderr
        for cause in (
            "Song 0.mp3: .*cut short",
            "Song 1.mp3: .*cut short",
            "Song 2.mp3: .*error 0",
        ):
            self.assertRegex(said, cause)
        self.assertNotIn(PASSWORD, said)
        self.assertEqual(len(self.links()), 3)
        self.mock.faults, self.mock.calls = {}, []
        self.expect(self.add(), added=3, downloads=3)

    def test_the_password_stays_where_it_belongs(self):
        def refusal(url=self.url, *options):
            said = self.library.run("add", url, *options, status=1).stderr
            self.assertNotIn(PASSWORD, said)
            return said

        other = MockNavidrome(self.addCleanup)
        self.mock.redirect = f"http://127.0.0.1:{other.server_port}"
        self.assertIn("redirects to", refusal())
        self.assertEqual(other.calls, [])
        self.mock.redirect = "/moved"
        self.expect(self.add(), added=6)
        self.assertIn("could read a password", refusal(self.url.replace("@", f":{PASSWORD}@")))
        secret = self.folder / "password"
        secret.write_text("wrong\r\n")
        secret.chmod(0o600)
        self.assertIn("error 40", refusal(self.url, "--password-file", secret))
        # This is the mock's own port, in a spelling that akin does not take for this machine.
        self.assertEqual(socket.gethostbyname("127.1"), "127.0.0.1")
        self.mock.faults = {"ping": 41}
        self.assertIn("only over https", refusal(self.url.replace("localhost", "127.1")))
        self.assertFalse([parameters for _, parameters in self.mock.calls if "p" in parameters])

    def test_a_playlist_replaces_only_the_users_own_and_has_only_the_servers_songs(self):
        self.library.add(make_tune(self.folder / "local.mp3", 115, 5))
        saving = ("playlist", "1", "--any-sound", "--save-to", self.url, "--name", "Mix")
        self.assertIn("no track is linked", self.library.run(*saving, status=1).stderr)
        self.add()
        self.mock.playlists = [{"id": "7", "name": "Mix", "owner": "bo"}]
        self.library.run(*saving)
        self.mock.playlists.append({"id": "8", "name": "Mix", "owner": "Ann"})
        self.library.run(*saving, "--artist-spacing", "0")
        first, second = self.mock.take_calls("createPlaylist")
        self.assertEqual((first["name"], second["playlistId"]), (["Mix"], ["8"]))
        self.assertEqual(sorted(second["songId"]), sorted(self.mock.songs))

    def test_the_plugin_gets_its_routes(self):
        self.add()
        self.library.add(make_tune(self.folder / "local.mp3", 115, 5))
        self.library.environment["AKIN_MIX_TOKEN"] = TOKEN
        self.assertIn(
            "--plain-http",
            self.library.run("instant-mix", self.url, "--listen", "0.0.0.0:0", status=1).stderr,
        )
        base = self.library.start("akin", "instant-mix", self.url, "--listen", "127.0.0.1:0").said(
            r"URL is (.*)\n"
        )

        def get(route, token=TOKEN, **query):
            request = urllib.request.Request(
                f"{base}/api/{route}?{urllib.parse.urlencode(query)}",
                headers={"Authorization": f"Bearer {token}"},
            )
            try:
                with urllib.request.urlopen(request) as answer:
                    return json.load(answer)
            except urllib.error.HTTPError as failure:
                with failure:
                    self.assertIsInstance(json.load(failure)["error"], str)
                return failure.code

        self.assertEqual((get("health"), get("health", "wrong")), ({"status": "ok"}, 401))
        mix = get(
            "similar_tracks",
            item_id="id;0",
            n=20,
            eliminate_duplicates="true",
            radius_similarity="true",
        )
        self.assertEqual(sorted(song["item_id"] for song in mix), [f"id;{n}" for n in range(1, 6)])
        near = self.library.ask("similar", "Song 0")[0]["neighbours"]
        for song in mix:
            [own] = [each for each in near if each["track"]["title"] == song["title"]]
            self.assertAlmostEqual(1 - song["distance"], own["similarity"])
            self.assertEqual(song["author"], own["track"]["artist"])
        self.assertEqual(get("similar_tracks", title="song 0", artist="a0", n=20), mix)
        self.assertEqual((get("similar_tracks"), get("similar_tracks", item_id="none")), (400, 404))

        path = get("find_path", start_song_id="id;0", end_song_id="id;5", max_steps=4, mood_pct=100)
        self.assertEqual([song["item_id"] for song in path["path"]][::3], ["id;0", "id;5"])
        self.assertGreater(path["total_distance"], 0)
        self.assertEqual(get("find_path", start_song_id="id;0", end_song_id="id;0"), 400)

        artists = get("similar_artists", artist="id of A0", include_component_matches="true")
        self.assertEqual(get("similar_artists", artist="A0"), artists)
        self.assertEqual(sorted(each["artist_id"] for each in artists), ["id of A1", "id of A2"])
        [match] = next(each for each in artists if each["artist"] == "A1")["component_matches"]
        self.assertEqual(
            [
                sorted(song["item_id"] for song in match[f"artist{n}_representative_songs"])
                for n in (1, 2)
            ],
            [["id;0", "id;1"], ["id;2", "id;3"]],
        )
        self.library.server.stop()
        self.assertEqual(get("health"), 503)
