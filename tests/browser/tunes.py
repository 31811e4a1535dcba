"""A stage with a few tunes of every kind."""

import subprocess

from programs import make_tune
from selenium.webdriver import Keys
from stage import Stage

MARKUP = "<img src=x onerror=document.title=1><b>Bold</b>"


class TunesStage(Stage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()

        def add(name, hz, **tags):
            return cls.add(make_tune(cls.music / name, hz, **tags))

        cls.low = add(
            "a/low.mp3", 110, title="Low", artist="A", album="Depths", genre="Jazz", date=1969
        )
        cls.lower = add("a/lower.flac", 104, title="Lower", artist="B", date=1999)
        cls.high = add("high.ogg", 1760, title="High", artist="C", genre="Jazz")
        cls.marked = add("marked.mp3", 660, title=MARKUP, genre=MARKUP, artist=MARKUP)
        cls.exotic = add("exotic.wv", 440, title="Exotic")
        (cls.music / "album.cue").write_text(
            'FILE "album.flac" WAVE\nTRACK 01 AUDIO\nTITLE First\nINDEX 01 00:00:00\n'
            "TRACK 02 AUDIO\nTITLE Second\nINDEX 01 00:12:00\n"
        )
        cls.first_cut = add("album.flac", 880)
        for name in ("Cover.PNG", "back cover.png"):
            command = f"ffmpeg -v error -f lavfi -i color=s={len(name) * 2}x16 -frames:v 1".split()
            subprocess.run([*command, cls.music / "a" / name], check=True)

    def set_filter(self, name, text):
        if not self.one("#filters").is_displayed():
            self.click("#filters-toggle")
        self.one(f"[name={name}]").send_keys(text, Keys.TAB)
