"""The page's one queue, and its map."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from tunes import TunesStage

CATCH_MEDIA_KEYS = """
window.mediaKeys = {};
MediaSession.prototype.setActionHandler = (name, handle) => { mediaKeys[name] = handle; };
"""


class PlayerTest(TunesStage):
    def play_list(self):
        """Returns its titles. The browser can play them all."""
        self.open()
        self.mark(self.low)
        self.mark(self.exotic, "dislike")
        self.click("#tab-playlist")
        titles = self.await_list()
        self.click("#play-list")
        self.await_playing("Low")
        return titles

    def let_it_end(self):
        self.browser.execute_script("audio.currentTime = audio.duration - 0.1")

    def test_the_list_goes_on_after_a_preview_and_a_rebuild(self):
        titles = self.play_list()
        self.click("#tab-explore")
        self.click(f'#results .play[data-song="{self.high}"]')
        self.await_playing("High")
        self.mark(self.low)
        self.mark(self.marked)
        self.click("#tab-playlist")
        self.until(lambda: self.await_list() != titles)
        self.click("#queue-toggle")
        self.assertEqual(self.texts("#queue .title"), ["Low", "High", *titles[1:]])
        self.let_it_end()
        self.await_playing(titles[1])
        self.click("#previous")
        self.await_playing("High")
        self.click("#play-next")
        self.click("#next")
        self.await_playing(self.await_list()[0])

    def test_a_song_that_cannot_play_is_named_and_passed_over(self):
        self.play_list()
        self.click("#tab-explore")
        self.click(f'#results .play[data-song="{self.exotic}"]')
        self.await_text("#alert", "This browser cannot play the format of exotic.wv")
        self.await_playing("Lower")

    def test_dragging_to_the_end_goes_on_by_one_song(self):
        titles = self.play_list()
        seek = self.one("#seek")
        drag = ActionChains(self.browser, duration=50).click_and_hold(seek)
        for _ in range(6):
            drag.move_by_offset(seek.rect["width"] // 10, 0)
        drag.move_by_offset(-3, 0).move_by_offset(3, 0).release().perform()
        self.await_playing(titles[1])
        self.until(lambda: 0.5 < self.audio("currentTime") < 10)
        self.assertEqual(self.texts("#playing .title"), [titles[1]])

    def test_a_cut_plays_from_its_start_to_its_end(self):
        self.open()
        for song in (self.first_cut, self.low):
            self.click(f'#results .play[data-song="{song}"]')
        self.click("#previous")
        self.await_playing("First")
        self.browser.execute_script("audio.currentTime = 11.8")
        self.await_playing("Low")
        self.click(f'#results .play[data-song="{int(self.first_cut) + 1}"]')
        self.await_playing("Second")
        self.assertGreaterEqual(self.audio("currentTime"), 12)

    def test_space_presses_only_what_the_keyboard_reached(self):
        self.play_list()
        for clicked in ("#list li:nth-child(2) .like", "#seek"):
            self.click(clicked)
            was_paused = self.audio("paused")
            ActionChains(self.browser).send_keys(" ").perform()
            self.until(lambda: self.audio("paused") != was_paused)
        self.assertEqual(len(self.texts("#liked li")), 2)
        self.one("#liked .like").send_keys(" ")
        self.until(lambda: len(self.texts("#liked li")) == 1)
        self.assertFalse(self.audio("paused"))

    def test_media_keys_and_the_cover(self):
        self.browser.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": CATCH_MEDIA_KEYS}
        )
        titles = self.play_list()
        self.until(
            lambda: self.one("#playing .cover").get_property("naturalWidth") == 2 * len("Cover.PNG")
        )
        self.assertEqual(
            self.browser.execute_script(
                "const {title, artwork} = navigator.mediaSession.metadata;"
                "return [title, artwork.length]"
            ),
            ["Low", 1],
        )
        self.browser.execute_script("mediaKeys.nexttrack()")
        self.await_playing(titles[1])
        self.browser.execute_script("mediaKeys.pause(); mediaKeys.seekto({seekTime: 7})")
        self.until(lambda: self.audio("paused") and self.audio("currentTime") == 7)
        self.browser.execute_script("mediaKeys.previoustrack()")
        self.until(lambda: self.audio("currentTime") < 3)
        self.await_playing(titles[1])


class MapTest(TunesStage):
    def setUp(self):
        self.open("map")
        self.await_text("#map-note", "7 tracks")

    def find(self, words):
        """Returns where the first song with these words is."""
        self.one("#map-search").send_keys(Keys.CONTROL, "a", Keys.NULL)
        self.one("#map-search").send_keys(words, Keys.ENTER)
        self.await_text("#chosen", words)
        return self.marker()

    def marker(self):
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        box = self.one("#marker").rect
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def test_a_song_is_found_named_played_and_marked(self):
        place = self.find("High")
        self.assertIn("C – High", self.texts("#regions span"))
        pointer = ActionChains(self.browser)
        pointer.w3c_actions.pointer_action.move_to_location(*place)
        pointer.click().perform()
        self.await_playing("High")
        self.click("#chosen .like")
        self.await_text("#seed-count", "1")

    def test_an_area_becomes_a_list(self):
        x, y = self.find("High")
        self.click("#select-area")
        pointer = ActionChains(self.browser)
        pointer.w3c_actions.pointer_action.move_to_location(x - 4, y - 4).pointer_down()
        pointer.w3c_actions.pointer_action.move_to_location(x + 4, y + 4).pointer_up()
        pointer.perform()
        self.assertEqual(self.await_list(), ["High"])

    def test_a_pinch_zooms(self):
        before = self.find("High")
        box = self.one("#map").rect
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step, reach in (
            ("touchStart", 40),
            ("touchMove", 60),
            ("touchMove", 80),
            ("touchEnd", 0),
        ):
            fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
            self.browser.execute_cdp_cmd(
                "Input.dispatchTouchEvent", {"type": step, "touchPoints": fingers}
            )
        self.until(lambda: abs(self.marker()[1] - y - 2 * (before[1] - y)) < 5)

    def test_a_genre_has_one_colour_and_a_prediction_looks_unlike_a_tag(self):
        def colours(selector):
            return {
                badge.text.lower(): badge.get_attribute("style") for badge in self.all(selector)
            }

        Select(self.one("#colouring")).select_by_value("tag")
        on_map = colours("#legend .genre:not(.predicted)")["jazz"]
        self.open(f"explore?song={self.low}")
        self.assertEqual(colours("#results .genre:not(.predicted)")["jazz"], on_map)
        self.assertTrue(all(name.startswith("≈") for name in colours(".genres .genre")))
        self.assertEqual(
            self.browser.execute_async_script(
                "import('./colours.js')"
                ".then((m) => arguments[0](m.genreBadge('jazz', true).style.cssText))"
            ),
            on_map,
        )
