"""Real programs and a real browser, for the tests of the page."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BIN = Path(os.environ["AKIN_BIN"])
TOKEN = "a-token-that-the-browser-must-never-see"

# Selenium would send its calls to the driver through a proxy.
os.environ["no_proxy"] = "127.0.0.1,localhost"


def make_tune(path, hz, seconds=24, **tags):
    path.parent.mkdir(parents=True, exist_ok=True)
    notes = f"0.3*sin(2*PI*t*{hz}*(1+mod(floor(t*3)\\,5)/4))*exp(-4*mod(t*3\\,1))"
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", f"aevalsrc={notes}:d={seconds}"]
    for name, value in tags.items():
        command += ["-metadata", f"{name}={value}"]
    subprocess.run([*command, path], check=True)
    return path


class Stage(unittest.TestCase):
    """A server with a token, `akin ui` for the folder `music`, and Chromium."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.music = cls.folder / "music"
        cls.music.mkdir()
        cls.environment = {**os.environ, "AKIN_TOKEN": TOKEN, "AKIN_SERVER_WRITE_TOKEN": TOKEN}
        server = ["akin-server", "--db", cls.folder / "library.db", "--listen", "127.0.0.1:0"]
        cls.server, cls.environment["AKIN_SERVER"] = cls.start(server, r"listening on (.*)\n")
        _, cls.host = cls.start(["akin", "ui", cls.music, "--port", "0"], r"http://(.*)/\n")

        options = webdriver.ChromeOptions()
        for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server",
                     "mute-audio", "window-size=1200,900", "disable-background-networking",
                     "host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, "
                     "EXCLUDE 127.0.0.1"):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.folder)})
        cls.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    @classmethod
    def start(cls, command, pattern):
        """Returns the process, and what `pattern` finds in its log."""
        log = cls.folder / f"{command[0]}.log"
        with log.open("w") as file:
            process = subprocess.Popen([BIN / command[0], *command[1:]], stderr=file,
                                       env=cls.environment)
        cls.addClassCleanup(process.wait)
        cls.addClassCleanup(process.kill)
        while not (found := re.search(pattern, log.read_text())):
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.02)
        return process, found[1]

    @classmethod
    def add(cls, path):
        """Returns the id of the file's first track."""
        done = subprocess.run([BIN / "akin", "--json", "add", path], env=cls.environment,
                              capture_output=True, text=True, check=True)
        return json.loads(done.stdout.splitlines()[0])["id"]

    def open(self, view=""):
        self.browser.get("about:blank")
        self.browser.get(f"http://{self.host}/#{view}")

    def until(self, condition):
        wait = WebDriverWait(self.browser, 60, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        return self.until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))

    def one(self, selector):
        return self.all(selector)[0]

    def await_text(self, selector, text):
        self.until(lambda: text in self.one(selector).text)

    def audio(self, field):
        return self.one("#audio").get_property(field)

    def request(self, path, headers=None, body=None):
        """Returns the status and the body, without a browser."""
        connection = http.client.HTTPConnection(self.host)
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read()
