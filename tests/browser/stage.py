"""Real programs and a real browser, for the tests of the page."""

import base64
import http.client
import os
import shutil
import unittest

from programs import Library, until
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

TOKEN = "a-token-that-the-browser-must-never-see"

DROP = """
const files = new DataTransfer();
const bytes = Uint8Array.from(atob(arguments[1]), (c) => c.charCodeAt(0));
files.items.add(new File([bytes], arguments[0], {lastModified: 1}));
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));
"""


class Stage(unittest.TestCase):
    """A server with a token, `akin ui` for the folder `music`, and Chromium."""

    @classmethod
    def setUpClass(cls):
        cls.library = Library(cls.addClassCleanup, AKIN_TOKEN=TOKEN, AKIN_SERVER_WRITE_TOKEN=TOKEN)
        cls.folder, cls.music = cls.library.folder, cls.library.music
        cls.page = cls.library.start("akin", "ui", cls.music, "--port", "0")
        cls.host = cls.page.said(r"http://(.*)/\n")
        cls.page.command[-1] = cls.host.split(":")[1]

        options = webdriver.ChromeOptions()
        for flag in (
            "headless=new",
            "disable-dev-shm-usage",
            "no-proxy-server",
            "mute-audio",
            "window-size=1200,900",
            "disable-background-networking",
            "host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["no-sandbox"] if os.geteuid() == 0 else []),
        ):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.folder)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        cls.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        faults = [
            entry for entry in self.browser.get_log("browser") if "Uncaught" in entry["message"]
        ]
        self.assertEqual(faults, [])

    @classmethod
    def add(cls, path):
        """Returns the id of the file's first track."""
        return cls.library.ask("add", path)[0]["id"]

    def open(self, view="explore"):
        """As for the first time."""
        self.browser.get(f"http://{self.host}/icon.svg")
        self.browser.execute_script("localStorage.clear()")
        self.browser.get(f"http://{self.host}/#/{view}")

    def until(self, condition):
        def holds():
            try:
                return condition()
            except StaleElementReferenceException:
                return False

        return until(holds)

    def all(self, selector):
        return self.until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))

    def one(self, selector):
        return self.all(selector)[0]

    def click(self, selector):
        self.until(lambda: self.one(selector).is_displayed() and not self.one(selector).click())

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector,
        )

    def await_text(self, selector, text):
        self.until(lambda: text in self.one(selector).text)

    def await_playing(self, title):
        self.until(
            lambda: (
                self.texts("#playing .title") == [title]
                and not self.audio("paused")
                and self.audio("readyState") > 2
            )
        )

    def await_list(self):
        self.until(lambda: self.one("#play-list").is_displayed())
        return self.texts("#list .title")

    def mark(self, song, meaning="like"):
        self.click(f'#results .{meaning}[data-subject="song {song}"]')

    def drop(self, name, content):
        self.one("#detail .empty, #detail .heading")
        self.browser.execute_script(DROP, name, base64.b64encode(content).decode())

    def audio(self, field):
        return self.one("#audio").get_property(field)

    def calls(self, name):
        return self.library.server.log.read_text().count(f" {name} ")

    def request(self, path, headers=None, body=None):
        """Returns the status and the body, without a browser."""
        connection = http.client.HTTPConnection(self.host)
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read()
