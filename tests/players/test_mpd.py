"""`akin mpd` against Debian's MPD."""

import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import time
import unittest
import urllib.parse
from pathlib import Path

import mpd
from programs import BIN, REAL_DATA, SOURCE, Library, make_tune, until

AHEAD = 3
# Too short for fingerprints, by which such plain tunes would pass for each other.
SECONDS = 5
CONFIGURATION = """
music_directory "{0}/music"
db_file "{0}/mpd.db"
state_file "{0}/mpd.state"
bind_to_address "{0}/mpd.sock"
password "sesame@read,add,control,player,admin"
zeroconf_enabled "no"
audio_output {{
  type "null"
  name "null"
}}
"""
AWKWARD = [
    'say "hi" \\ it\'s.flac',
    "Björk #1 & 100%.flac",
    " two  spaces .flac",
    "line\nbreak.flac",
]


def sheet(seconds):
    return 'FILE "disc.flac" WAVE\n' + "".join(
        f'TRACK {5 + n:02} AUDIO\nTITLE "Cut {n}"\nINDEX 01 00:{seconds * n:02}:00\n'
        for n in range(3)
    )


def mpd_name(track, music):
    name = urllib.parse.unquote(track["uri"]).removeprefix(f"file://{music}/")
    cut = track["cutNumber"]
    return name.replace(".flac", f".cue/track{cut - 4:04}") if cut else name


def add_real_music(folder):
    """Some clips near the evening's seed get awkward names, and three become an album."""
    shutil.copytree(REAL_DATA / "gtzan6", folder)
    clips = sorted((folder / "jazz").glob("*.ogg"))[11:]
    for name in AWKWARD:
        clips.pop(0).rename(folder / f"{name}.ogg")
    inputs = [word for clip in clips[:3] for word in ("-t", "29", "-i", clip)]
    joining = ["-filter_complex", "concat=n=3:v=0:a=1", folder / "disc.flac"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *joining], check=True)
    (folder / "disc.cue").write_text(sheet(29))
    for clip in clips[:3]:
        clip.unlink()


class MpdTest(unittest.TestCase):
    """Low and high tunes, of which MPD knows all but one, and an album with a cue sheet."""

    @classmethod
    def setUpClass(cls):
        cls.library = Library(cls.addClassCleanup)
        cls.folder, music = cls.library.folder, cls.library.music
        for n in range(12):
            make_tune(music / "low" / f"{n}.flac", 100 + 4 * n, SECONDS, artist=f"Low {n % 6}")
            make_tune(
                cls.folder / "elsewhere" / f"{n}.flac", 1500 + 60 * n, SECONDS, artist=f"High {n}"
            )
        (music / "high").symlink_to(cls.folder / "elsewhere")
        for n, name in enumerate(AWKWARD):
            make_tune(music / name, 160 + 7 * n, SECONDS)
        make_tune(music / "album" / "disc.flac", 190, 3 * SECONDS)
        (music / "album" / "disc.cue").write_text(sheet(SECONDS))
        if REAL_DATA:
            add_real_music(music / "real")
        cls.library.add(music)
        (cls.folder / "mpd.conf").write_text(CONFIGURATION.format(cls.folder))
        cls.library.environment["MPD_HOST"] = f"sesame@{cls.folder}/mpd.sock"
        cls.server = cls.library.start("mpd", "--no-daemon", "--stderr", "mpd.conf")

    def setUp(self):
        self.keeper = None
        self.connect()
        until(lambda: "updating_db" not in self.mpd.status() and self.mpd.stats()["songs"] != "0")
        self.mpd.clear()
        for mode in (self.mpd.random, self.mpd.repeat, self.mpd.single, self.mpd.consume):
            mode(0)
        shutil.rmtree(self.folder / "akin", ignore_errors=True)

    def connect(self):
        self.mpd = mpd.MPDClient()
        self.addCleanup(self.mpd.disconnect)

        def is_up():
            with socket.socket(socket.AF_UNIX) as probe:
                return probe.connect_ex(f"{self.folder}/mpd.sock") == 0

        until(is_up)
        self.mpd.connect(f"{self.folder}/mpd.sock")
        self.mpd.password("sesame")

    def keep(self, *options):
        self.keeper = self.library.start(
            "akin", "mpd", "music", "--ahead", str(AHEAD), "--any-sound", *options
        )
        self.addCleanup(self.keeper.stop)
        self.keeper.said("connected to MPD")

    def play(self, name):
        self.mpd.playid(self.mpd.addid(name))

    def names(self):
        return [song["file"] for song in self.mpd.playlistinfo()]

    def upcoming(self):
        self.mpd.command_list_ok_begin()
        self.mpd.status()
        self.mpd.playlistinfo()
        status, songs = self.mpd.command_list_end()
        self.assertNotEqual(
            status["state"], "stop", (songs, self.keeper and self.keeper.log.read_text())
        )
        return [song["file"] for song in songs[int(status["song"]) + 1:]]

    def await_full(self):
        return until(lambda: len(self.upcoming()) == AHEAD and self.upcoming())

    def hear_through(self):
        """Lets the current song end by itself, and returns its name."""
        song = self.mpd.currentsong()

        def seek():
            # MPD refuses until its decoder has started.
            with contextlib.suppress(mpd.CommandError):
                self.mpd.seekcur(float(song["duration"]) - 0.25)
                return True

        until(seek)
        until(lambda: self.mpd.status().get("songid") != song["id"])
        self.upcoming()
        return song["file"]

    def test_an_evening_has_no_repeat_and_outlives_each_restart(self):
        count = 200 if REAL_DATA else 24
        seed = "real/jazz/jazz.00010.ogg" if REAL_DATA else "low/0.flac"
        self.keep()
        self.play(seed)
        heard = []
        for number in range(count):
            if number == 8:
                self.await_full()
                self.library.server.stop()
            elif number == 10:
                self.keeper.said("no server answers")
                self.library.server.start()
            elif number == 14:
                self.server.stop()
                self.keeper.said("MPD does not answer")
                self.server.start()
                self.connect()
            elif number == 20:
                self.await_full()
                self.keeper.stop()
                self.keeper.start()
            until(self.upcoming)
            heard.append(self.hear_through())
        repeats = [(heard.index(name), at) for at, name in enumerate(heard) if name in heard[:at]]
        self.assertEqual(repeats, [])
        if REAL_DATA:
            self.report_drift(heard)
            self.assertLess(len(self.names()), 110)
            self.assertTrue({f"real/{name}.ogg" for name in AWKWARD} & set(heard))
            self.assertTrue([name for name in heard if name.startswith("real/disc.cue/")])

    def test_awkward_names_and_cuts_are_queued(self):
        self.play("low/0.flac")
        self.mpd.pause(1)
        self.library.run(*"mpd music --once -k 1000 --any-sound --artist-spacing 0".split())
        cuts = [f"album/disc.cue/track000{n}" for n in (1, 2, 3)]
        self.assertLessEqual({*AWKWARD[:3], *cuts}, set(self.names()))

    def report_drift(self, heard):
        music = self.library.music
        answer = self.library.ask("similar", music / heard[0], "-k", "1000")[0]["neighbours"]
        near = {
            mpd_name(each["track"], music): (rank + 1, each["similarity"])
            for rank, each in enumerate(answer)
        }
        ranks, similarities = zip(*(near.get(name, (len(near), 0)) for name in heard[1:]))
        print(
            f"\nsong 50: similarity {similarities[48]:.2f}, neighbour {ranks[48]}; songs 41 to 60: "
            f"{statistics.mean(similarities[39:59]):.2f}, against "
            f"{answer[49]['similarity']:.2f} for the 50th neighbour, and "
            f"{statistics.mean(each['similarity'] for each in answer):.2f} for any track"
        )

    def test_it_follows_a_pick_and_keeps_what_the_user_queued(self):
        self.keep("--variety", "0")
        self.play("low/0.flac")
        ours = self.await_full()
        self.assertFalse([name for name in ours if name.startswith("high/")])
        # The user queues one of akin's choices too, so only the entry can tell whose it is.
        self.mpd.addid(ours[0])
        self.play("high/5.flac")
        until(lambda: self.names()[:3] == ["low/0.flac", ours[0], "high/5.flac"])
        self.assertEqual([name[:5] for name in self.await_full()], AHEAD * ["high/"])

    def test_what_the_user_appends_plays_next(self):
        self.keep()
        self.play("low/0.flac")
        self.await_full()
        self.mpd.add("high/3.flac")
        until(lambda: self.await_full()[0] == "high/3.flac")

    def test_a_skip_changes_what_follows(self):
        def remembered():
            return "".join(file.read_text() for file in (self.folder / "akin").glob("mpd-*"))

        self.keep("--variety", "0")
        self.play("low/0.flac")
        self.await_full()
        self.hear_through()
        self.await_full()
        skipped = self.library.ask("info", self.library.music / self.mpd.currentsong()["file"])[0][
            "id"
        ]
        last = self.mpd.playlistinfo()[-1]["id"]
        self.mpd.next()
        until(lambda: f'"skipped":[{skipped}]' in remembered())
        until(lambda: last not in [song["id"] for song in self.mpd.playlistinfo()])
        self.await_full()

    def test_every_mode_goes_on_when_the_music_runs_out(self):
        for mode in ("consume", "random", "single"):
            with self.subTest(mode):
                self.mpd.clear()
                getattr(self.mpd, mode)(1)
                self.keep("--artist", "Low 1", "--artist", "Low 2")
                self.play("low/0.flac")
                for _ in range(8):
                    until(lambda: "nextsong" in self.mpd.status())
                    self.mpd.next()
                    self.assertIn(self.mpd.currentsong()["artist"], ("Low 1", "Low 2"))
                self.keeper.stop()
                getattr(self.mpd, mode)(0)
        self.mpd.clear()
        self.mpd.repeat(1)
        self.keep()
        self.play("low/0.flac")
        self.keeper.said("nothing is added while MPD repeats")
        self.assertEqual(self.names(), ["low/0.flac"])

    def test_it_does_not_ask_while_nothing_happens(self):
        self.keep()
        self.play("low/0.flac")
        self.await_full()
        self.mpd.pause(1)
        until(lambda: "poll" in Path(f"/proc/{self.keeper.process.pid}/wchan").read_text())

        def calls():
            return self.library.server.log.read_text().count("\n")

        def ticks():
            return sum(
                map(int, Path(f"/proc/{self.keeper.process.pid}/stat").read_text().split()[13:15])
            )

        before, ticks_before = calls(), ticks()
        time.sleep(60 if REAL_DATA else 2.5)
        self.assertEqual(calls(), before)
        if REAL_DATA:
            seconds = (ticks() - ticks_before) / os.sysconf("SC_CLK_TCK")
            print(f"\nidle for a minute: {seconds} s of CPU")

    def test_one_mix_from_a_cut_or_from_a_song_that_the_library_lacks(self):
        self.play("album/disc.cue/track0002")
        self.mpd.pause(1)
        titles = [
            track["title"]
            for track in self.library.ask(
                "mpd", "music", "--once", "-k", "4", "--any-sound", "--variety", "0"
            )
        ]
        self.assertEqual(len(self.upcoming()), 4)
        self.assertNotIn("Cut 1", titles)
        make_tune(self.library.music / "new.flac", 1730, SECONDS)
        self.addCleanup((self.library.music / "new.flac").unlink)
        self.mpd.update()
        until(lambda: self.mpd.find("file", "new.flac"))
        self.mpd.clear()
        self.play("new.flac")
        self.library.run("mpd", "music", "--once", "-k", "2", "--any-sound", "--variety", "0")
        self.assertEqual([name[:5] for name in self.upcoming()], 2 * ["high/"])

    def test_a_wrong_call_is_explained(self):
        def refusal(*options):
            return self.library.run("mpd", *options, status=1).stderr

        self.assertIn("no current song", refusal("music", "--once"))
        self.assertIn("no such folder", refusal("nowhere"))
        self.assertIn(
            "MPD does not answer", refusal("music", "--once", "--mpd", self.folder / "no.sock")
        )
        said = refusal("music", "--mpd", f"hunter2@{self.folder}/mpd.sock")
        self.assertIn("incorrect password", said)
        self.assertNotIn("hunter2", said)

    def test_the_user_unit_passes_systemds_checks(self):
        unit = self.folder / "akin-mpd.service"
        unit.write_text(
            (SOURCE / "deploy/akin-mpd.service")
            .read_text()
            .replace("ExecStart=", f"ExecStart={BIN}/")
        )
        done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
