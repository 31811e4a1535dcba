"""The page of `akin ui`, as a listener uses it."""

import base64
import contextlib
import sqlite3

from selenium.webdriver import ActionChains, Keys
from stage import Stage, make_tune

MARKUP = "<img src=x onerror=document.title=1><b>Bold</b>"

DROP = """
const files = new DataTransfer();
files.items.add(new File([Uint8Array.from(atob(arguments[1]), (c) => c.charCodeAt(0))],
                         arguments[0]));
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));
"""


class PageTest(Stage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.low = cls.add(make_tune(cls.music / "low.mp3", 110, title="Low", artist="A"))
        cls.lower = cls.add(make_tune(cls.music / "lower.flac", 104, title="Lower", artist="B"))
        cls.high = cls.add(make_tune(cls.music / "high.ogg", 1760, title="High", artist="C"))
        cls.marked = cls.add(make_tune(cls.music / "marked.mp3", 660, title=MARKUP, genre=MARKUP))
        cls.exotic = cls.add(make_tune(cls.music / "exotic.wv", 440, title="Exotic"))
        make_tune(cls.music / "album.flac", 880)
        (cls.music / "album.cue").write_text(
            'FILE "album.flac" WAVE\nTRACK 01 AUDIO\nTITLE First\nINDEX 01 00:00:00\n'
            "TRACK 02 AUDIO\nTITLE Second\nINDEX 01 00:12:00\n")
        cls.first_cut = cls.add(cls.music / "album.flac")

    def drop(self, name, content):
        self.one("#results li")
        self.browser.execute_script(DROP, name, base64.b64encode(content).decode())

    def test_a_dropped_file_gets_genres_a_timeline_and_neighbours(self):
        self.open()
        self.drop("new song.ogg", make_tune(self.folder / "new.ogg", 1700).read_bytes())
        self.assertEqual(self.one("#neighbours .title").text, "High")
        self.assertEqual(self.one("#detail h2").text, "new song.ogg")
        self.assertIn("%", self.one(".genres").text)
        self.assertEqual(len(self.all(".timeline button")), 2)
        self.all(".timeline button")[1].click()
        self.until(lambda: self.audio("currentTime") > 10.2)
        self.drop("notes.txt", b"Dear diary")
        self.await_text("#detail", "Not audio")

    def test_a_neighbour_plays_seeks_and_leads_to_its_own(self):
        self.open(f"explore/{self.low}")
        self.one("#neighbours .play").click()
        self.until(lambda: self.audio("currentTime") > 0.1)
        self.assertTrue(self.audio("src").endswith(f"/audio/{self.lower}"))
        self.one("#toggle").click()
        self.one("#seek").send_keys(Keys.END, *4 * [Keys.LEFT])
        self.until(lambda: not self.audio("seeking") and self.audio("currentTime") >= 19)
        self.one("#neighbours a").click()
        self.await_text("#detail h2", "Lower")
        self.assertEqual(self.one("#neighbours .title").text, "Low")
        self.browser.back()
        self.until(lambda: self.one("#detail h2").text == "Low")

    def test_a_cut_plays_from_its_own_start(self):
        self.open(f"explore/{int(self.first_cut) + 1}")
        self.browser.execute_script("audio.onplaying = () => { audio.title = audio.currentTime; }")
        self.one("#detail .play").click()
        self.assertGreaterEqual(float(self.until(lambda: self.audio("title"))), 12)

    def test_a_filtered_playlist_and_a_path_are_built_and_downloaded(self):
        self.open()
        for mark, song in (("like", self.low), ("like", self.high), ("dislike", self.marked)):
            self.one(f'#results .{mark}[data-song="{song}"]').click()
        self.one("#filters-toggle").click()
        self.one("[name=not-artists]").send_keys("b")
        self.one("#tab-playlist").click()
        self.one("#make-playlist").click()
        titles = [title.text for title in self.all("#playlist .title")]
        self.assertEqual(titles[:2], ["Low", "High"])
        self.assertFalse({"Lower", MARKUP} & set(titles))
        self.one("#download").click()
        saved = self.folder / "akin.m3u8"
        lines = self.until(lambda: saved.exists() and saved.read_text().splitlines())
        self.assertEqual(lines[:3], ["#EXTM3U", "#EXTINF:24,A - Low", f"{self.music}/low.mp3"])
        self.assertEqual(len(lines), 1 + 2 * len(titles) + sum("VLCOPT" in x for x in lines))
        self.one("#make-path").click()
        self.until(lambda: self.all("#playlist .title")[-1].text == "High")

    def test_markup_in_a_tag_stays_text(self):
        self.open(f"explore/{self.marked}")
        self.await_text("#detail h2", MARKUP)
        self.one("#detail .play").click()
        self.await_text("#playing", MARKUP)
        self.await_text("#results", MARKUP)
        self.one("#tab-map").click()
        self.await_text("#legend", MARKUP.lower())
        self.assertEqual(self.browser.title, "akin")
        self.assertEqual(len(self.all("img")), 1)

    def test_a_format_that_the_browser_lacks_says_so(self):
        self.open(f"explore/{self.exotic}")
        self.one("#detail .play").click()
        self.await_text("#alert", "This browser cannot play the format of exotic.wv")

    def test_the_keyboard_searches_and_steps(self):
        self.open()
        self.one("#results li")
        ActionChains(self.browser).send_keys("/LOW").perform()
        self.until(lambda: len(self.all("#results li")) == 2)
        ActionChains(self.browser).send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER).perform()
        self.await_text("#detail h2", "Lower")
        self.one("#search").send_keys("zz")
        self.await_text("#results-note", "No title, artist or album has")

    def test_the_map_names_and_plays_the_point_under_the_pointer(self):
        self.open("map")
        self.await_text("#map-note", "7 tracks")
        self.one("#map").send_keys(Keys.LEFT)
        label = self.one("#tip").text
        marker = self.one("#marker").rect
        pointer = ActionChains(self.browser)
        pointer.w3c_actions.pointer_action.move_to_location(marker["x"] + 9, marker["y"] + 9)
        pointer.click().perform()
        self.until(lambda: self.one("#playing").text)
        self.assertTrue(label.startswith(self.one("#playing").text))
        self.assertEqual(self.one("#tip").text, label)

    def test_a_narrow_screen_needs_no_sideways_scrolling(self):
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False})
        self.open(f"explore/{self.marked}")
        self.one("#neighbours")
        for part in ("html", "main"):
            self.assertLessEqual(self.one(part).get_property("scrollWidth"), 360)


class EmptyPageTest(Stage):
    def test_an_empty_library_and_a_lost_server_are_explained(self):
        self.open()
        self.await_text("#results-note", "akin add")
        self.one("#tab-map").click()
        self.await_text("#map-note", "akin add")
        self.server.kill()
        self.server.wait()
        self.open()
        self.await_text("#alert", "No server answers")


class DamagedPageTest(Stage):
    def test_an_answer_that_may_not_be_whole_says_so(self):
        self.add(make_tune(self.music / "a.wav", 110, seconds=3))
        self.open()
        self.await_text("#results", "a.wav")
        self.assertFalse(self.one("#damage").is_displayed())
        with contextlib.closing(sqlite3.connect(self.folder / "library.db")) as database, database:
            database.execute("UPDATE tracks SET year = 1066")
        self.open()
        self.await_text("#damage", "library is damaged (track 1)")
