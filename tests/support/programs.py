"""akin's real programs, for the tests that are written in Python."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["AKIN_BIN"])
SOURCE = Path(__file__).resolve().parents[2]
# With these two set, some tests run longer, and on real music.
REAL_DATA = Path(os.environ["AKIN_DATA"]) if {"AKIN_SOAK", "AKIN_DATA"} <= set(os.environ) else None

os.environ["no_proxy"] = "127.0.0.1,localhost"


def make_tune(path, hz, seconds=24, **tags):
    path.parent.mkdir(parents=True, exist_ok=True)
    notes = f"0.3*sin(2*PI*t*{hz}*(1+mod(floor(t*3)\\,5)/4))*exp(-4*mod(t*3\\,1))"
    command = ["ffmpeg", "-y", "-v", "error", "-f", "lavfi", "-i", f"aevalsrc={notes}:d={seconds}"]
    for name, value in tags.items():
        command += ["-metadata", f"{name}={value}"]
    subprocess.run([*command, path], check=True)
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=float(os.environ.get("AKIN_TEST_PATIENCE", 120))):
    """Polls, and returns the first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.01)
    return value


class Program:
    """A running program, one of akin's or from PATH, with its output in a file."""

    def __init__(self, command, log, **options):
        self.command = [
            BIN / command[0] if command[0].startswith("akin") else command[0],
            *command[1:],
        ]
        self.log, self.options = log, options
        self.start()

    def start(self):
        with self.log.open("w") as file:
            self.process = subprocess.Popen(self.command, stdout=file, stderr=file, **self.options)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def said(self, pattern):
        """Waits for it, and returns its first group, or all of it."""

        def find():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.log.read_text(errors="replace"))
            if not found and has_ended:
                raise AssertionError(self.log.read_text())
            return found

        return until(find)[1 if "(" in pattern else 0]


class Library:
    """A server with a folder of its own, and the CLI. `clean_up` registers what is to end."""

    def __init__(self, clean_up, *options, **variables):
        scratch = tempfile.TemporaryDirectory()
        clean_up(scratch.cleanup)
        self.clean_up = clean_up
        self.folder = Path(scratch.name).resolve()
        self.music = self.folder / "music"
        self.music.mkdir()
        self.environment = {
            **os.environ,
            "XDG_CONFIG_HOME": scratch.name,
            "XDG_STATE_HOME": scratch.name,
            **variables,
        }
        self.server = self.start(
            "akin-server", "--db", self.folder / "library.db", "--listen", "127.0.0.1:0", *options
        )
        self.environment["AKIN_SERVER"] = self.server.said(r"listening on (.*)\n")
        # It keeps its port through a restart.
        self.server.command[4] = self.environment["AKIN_SERVER"]

    def start(self, *command):
        log = Path(tempfile.mkstemp(".log", dir=self.folder)[1])
        program = Program(command, log, env=self.environment, cwd=self.folder)
        self.clean_up(program.stop)
        return program

    def run(self, *arguments, status=0):
        done = subprocess.run(
            [BIN / "akin", *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode != status:
            raise AssertionError(f"{arguments} ended with {done.returncode}: {done.stderr}")
        return done

    def ask(self, *arguments, status=0):
        lines = self.run("--json", *arguments, status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def add(self, *arguments, status=0):
        """Returns the summary."""
        return self.ask("add", *arguments, status=status)[-1]["summary"]


class LibraryTest(unittest.TestCase):
    """Each test has a new library."""

    def setUp(self):
        self.library = Library(self.addCleanup)
        self.folder, self.music = self.library.folder, self.library.music
