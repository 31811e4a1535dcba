"""What is on screen follows from the address and the store."""

import contextlib
import shutil
import sqlite3

from programs import make_tune
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from stage import Stage
from tunes import MARKUP, TunesStage


class StateTest(TunesStage):
    def test_a_reload_keeps_the_marks_the_list_and_the_player(self):
        self.open()
        self.mark(self.low)
        self.click("#tab-playlist")
        titles = self.await_list()
        self.click("#play-list")
        self.await_playing("Low")
        self.one("#seek").send_keys(*10 * [Keys.RIGHT])
        self.until(lambda: self.audio("currentTime") > 9)
        asked = self.calls("Playlist")
        self.browser.refresh()
        self.assertEqual((self.await_list(), self.texts("#liked .title")), (titles, ["Low"]))
        self.assertEqual(self.calls("Playlist"), asked)
        self.assertEqual(
            self.browser.execute_script("return document.querySelector(':target')"), None
        )
        self.click("#toggle")
        self.await_playing("Low")
        self.assertGreater(self.audio("currentTime"), 9)

    def test_filters_are_always_visible_and_a_bad_one_is_not_ignored(self):
        self.open(f"explore?song={self.high}")
        self.set_filter("years", "1960-1979")
        self.until(lambda: self.texts("#neighbours .title") == ["Low"])
        self.click("#filters-toggle")
        self.click("#neighbours a")
        self.browser.back()
        self.browser.refresh()
        self.await_text("#chips", "Years: 1960-1979")
        self.until(lambda: self.texts("#neighbours .title") == ["Low"])
        for name, text, cause in (
            ("years", "69", "four digits"),
            ("minutes", "5-2", "ends before"),
            ("bpm", "fast", "not a number"),
        ):
            self.click(".chip")
            self.set_filter(name, text)
            self.await_text(".chip.failure", cause)
            self.await_text("#detail .failure", cause)

    def test_the_list_follows_the_marks_the_filters_and_the_settings(self):
        self.open()
        for song, meaning in ((self.low, "like"), (self.high, "like"), (self.marked, "dislike")):
            self.mark(song, meaning)
        self.click("#tab-playlist")
        self.assertIn("Lower", self.await_list())
        self.set_filter("notArtists", "b")
        self.until(lambda: "Lower" not in self.await_list())
        titles = self.await_list()
        self.assertEqual(titles[:2], ["Low", "High"])
        self.click("#download")
        saved = self.folder / "akin.m3u8"
        lines = self.until(lambda: saved.exists() and saved.read_text().splitlines())
        self.assertEqual(lines[:3], ["#EXTM3U", "#EXTINF:24,A - Low", f"{self.music}/a/low.mp3"])
        self.assertEqual(len(lines), 1 + 2 * len(titles) + sum("VLCOPT" in x for x in lines))
        for index in range(6):
            Select(self.one("[name=order]")).select_by_index(index)
            self.assertCountEqual(self.await_list(), titles)
        self.click(".shape label:last-child")
        self.until(lambda: self.await_list()[-1] == "High")
        self.assertNotIn(MARKUP, self.await_list())
        self.click("#liked .like")
        self.await_text("#playlist-note", "needs two songs")
        self.assertIn("outdated", self.one("#list").get_attribute("class"))

    def test_an_album_or_an_artist_is_a_seed(self):
        self.open(f"explore?song={self.low}")
        self.click(".groups li:last-child .like")
        self.click("#tab-playlist")
        self.assertEqual((self.await_list()[0], self.texts("#liked .title")), ("Low", ["Depths"]))

    def test_a_seed_that_leaves_the_library_is_named_and_the_list_goes_on(self):
        song = self.add(make_tune(self.music / "brief.mp3", 300, title="Brief"))
        self.open()
        self.mark(song)
        self.mark(self.low)
        self.click("#tab-playlist")
        self.assertEqual(self.await_list()[0], "Brief")
        self.library.run("remove", song)
        self.one("[name=variety]").send_keys(Keys.RIGHT)
        self.await_text("#playlist-note", "“Brief” is no longer in the library")
        self.assertEqual(self.await_list()[0], "Low")

    def test_it_says_when_a_program_has_stopped_and_recovers(self):
        for program in (self.library.server, self.page):
            self.open()
            self.one("#results li")
            program.stop()
            self.click("#results .play")
            self.click("#results a")
            self.await_text("#outage", "goes on by itself")
            program.start()
            self.one("#neighbours")
            self.await_playing("Low")
            self.assertFalse(self.one("#outage").is_displayed())

    def test_a_dropped_file_is_sent_once_and_its_result_stays(self):
        self.open()
        self.drop("new song.ogg", make_tune(self.folder / "new.ogg", 1700).read_bytes())
        self.assertEqual(self.one("#neighbours .title").text, "High")
        self.assertEqual((self.calls("Describe"), len(self.all(".timeline button"))), (0, 2))
        sent = self.calls("ClassifyAudio")
        self.all(".timeline button")[1].click()
        self.until(lambda: self.audio("currentTime") > 10.2)
        self.click("#tab-map")
        self.browser.back()
        self.browser.refresh()
        self.await_text("#detail h2", "new song.ogg")
        self.assertEqual(
            (self.one("#neighbours .title").text, self.calls("ClassifyAudio")), ("High", sent)
        )
        self.drop("notes.txt", b"Dear diary")
        self.await_text("#detail", "Not audio")
        folder = {"items": [], "files": [str(self.music)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            self.browser.execute_cdp_cmd(
                "Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": folder}
            )
        self.await_text("#alert", "That is a folder")

    def test_markup_in_a_tag_stays_text(self):
        self.open(f"explore?song={self.marked}")
        self.await_text("#detail h2", MARKUP)
        self.click("#detail .play")
        self.await_playing(MARKUP)
        self.await_text("#results", MARKUP)
        self.click("#tab-map")
        self.await_text("#map-note", "7 tracks")
        Select(self.one("#colouring")).select_by_value("tag")
        self.await_text("#legend", MARKUP.lower())
        self.assertEqual(
            (self.browser.title, self.texts("img[src=x], main b:not(.note b)")), ("akin", [])
        )

    def test_a_narrow_screen_needs_no_sideways_scrolling(self):
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": False},
        )
        self.open(f"explore?song={self.marked}")
        self.one("#neighbours")
        self.set_filter("notGenres", MARKUP * 2)
        for control in (
            "#filters-toggle",
            "#detail .play",
            "#detail .like",
            "#tab-playlist",
            "#tab-map",
            "#queue-toggle",
        ):
            self.click(control)
            self.assertEqual(
                self.browser.execute_script(
                    "return [...document.querySelectorAll('html, header, footer, .card')]"
                    ".filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)"
                ),
                [],
                control,
            )


class SearchTest(Stage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        tune = make_tune(cls.folder / "tune.mp3", 220, 3)
        for number in range(120):
            shutil.copy(tune, cls.music / f"{'even' if number % 2 == 0 else 'odd'} {number}.mp3")
        cls.library.add(cls.music)

    def test_back_returns_to_the_search_and_the_place(self):
        self.open()
        self.one("#search").send_keys("odd")
        self.until(
            lambda: (
                "q=odd" in self.browser.current_url and "odd" in self.texts("#results .title")[0]
            )
        )
        self.click("#more")
        self.until(lambda: len(self.all("#results li")) == 60)
        self.click("#results li:nth-child(55) a")
        place = self.one("#library").get_property("scrollTop")
        self.assertGreater(place, 1000)
        self.one("#search").send_keys("zz")
        self.await_text("#results-note", "No title, artist or album has")
        for step in (self.browser.back, self.browser.refresh):
            step()
            self.until(lambda: self.one("#library").get_property("scrollTop") == place)
            self.assertEqual(self.one("#search").get_property("value"), "odd")

    def test_enter_means_the_words_that_were_typed(self):
        self.open()
        self.one("#results li")
        ActionChains(self.browser).send_keys("/odd 77", Keys.ENTER).perform()
        self.await_text("#detail h2", "odd 77.mp3")
        ActionChains(self.browser).send_keys(Keys.BACKSPACE, Keys.DOWN).perform()
        self.until(lambda: self.browser.switch_to.active_element.tag_name == "a")
        ActionChains(self.browser).send_keys(Keys.DOWN, Keys.ENTER).perform()
        self.await_text("#detail h2", self.texts("#results .title")[1])


class NewLibraryTest(Stage):
    def test_an_empty_library_fills_and_damage_is_told(self):
        self.open("map")
        self.await_text("#map-note", "akin add")
        self.click("#tab-explore")
        self.await_text("#results-note", "akin add")
        self.add(make_tune(self.music / "a.wav", 110, seconds=3))
        self.await_text("#results", "a.wav")
        self.assertFalse(self.one("#damage").is_displayed())
        with contextlib.closing(sqlite3.connect(self.folder / "library.db")) as database, database:
            database.execute("UPDATE tracks SET year = 1066")
        self.open()
        self.await_text("#damage", "library is damaged (track 1)")
