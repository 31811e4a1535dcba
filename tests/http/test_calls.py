"""The HTTP port gives what gRPC gives, and says so in its description."""

import base64
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import grpc
import jsonschema
from google.protobuf import json_format
from programs import SOURCE, make_tune
from web import WebLibrary

OPENAPI_SCHEMA = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
SEED = {"seeds": [{"trackId": "1"}]}
LOW = {"uri": "shop:110"}
# In the order of asking. The uploads get a song as their bytes.
REQUESTS = [
    ("Add", {"header": {"source": {"uri": "shop:new"}, "stamp": "1", "labels": {"a": "b"}}}),
    ("CheckSources", {"files": [{"uri": "shop:new", "stamp": "1"}]}),
    ("ListSources", {"pageSize": 2}),
    ("SetScanRules", {"excluded": ["x"], "cueEncodings": {"a": "b"}}),
    ("GetScanRules", {}),
    ("EditTags", {"edits": [{"source": LOW, "tags": {"genre": 'Ü "<', "bpm": 99.5}}]}),
    ("GetTrack", {"source": LOW}),
    ("GetTrack", {"id": "99"}),
    ("ListTracks", {"kind": "DESCRIPTOR_DEFAULT", "forInnerProduct": True}),
    ("Similar", SEED),
    ("Similar", {"k": -1, **SEED}),
    ("SimilarGroups", {"query": SEED, "by": "ARTIST"}),
    ("SimilarBatch", {"queries": [SEED, {}]}),
    ("Playlist", {"query": SEED, "anySound": True}),
    ("Path", {"from": {"trackId": "1"}, "to": {"source": {"uri": "shop:440"}}}),
    ("FindDuplicates", {}),
    ("SimilarToAudio", {"header": {"query": {"k": 2}}}),
    ("Describe", {"header": {}}),
    ("Classify", {"source": LOW}),
    ("ClassifyAudio", {"header": {"timeline": True, "describe": True}}),
    ("MarkSources", {"mark": "MISSING", "files": [{"uri": "shop:220"}]}),
    ("MoveSources", {"from": {"uri": "shop:n"}, "to": {"uri": "store:n"}}),
    ("DeleteSources", {"uris": ["store:new"]}),
    ("DeleteTracks", {"sources": [{"uri": "shop:440"}]}),
    ("CheckLibrary", {}),
    ("Restore", {"header": {"replace": True}}),
    ("StartReindex", {"header": {"fileSizes": ["1"]}}),
    ("FinishReindex", {}),
    ("GetInfo", {}),
]


class CallsTest(unittest.TestCase):
    def fill(self):
        library = WebLibrary(self.addCleanup)
        for hz in (110, 220, 440):
            self.song = make_tune(library.music / f"{hz}.wav", hz, 8).read_bytes()
            library.call("Add", self.song, source__uri=f"shop:{hz}", tags__artist=hz)
        return library

    def ask_by_grpc(self, channel, name, request):
        """Returns the answers or the error, as HTTP would have them."""
        from akin.v1 import akin_pb2, akin_pb2_grpc

        type_name = (
            akin_pb2.DESCRIPTOR.services_by_name["Akin"].methods_by_name[name].input_type.name
        )
        message = json_format.ParseDict(request, getattr(akin_pb2, type_name)())
        method = getattr(akin_pb2_grpc.AkinStub(channel), name)
        try:
            answer = method(iter([message]) if "header" in request else message)
            return list(answer) if name == "FindDuplicates" else [answer]
        except grpc.RpcError as error:
            return {"status": error.code().name, "message": error.details()}

    def test_every_call_gives_the_same_as_over_grpc(self):
        by_http, by_grpc = self.fill(), self.fill()
        subprocess.run(
            [
                "/usr/bin/protoc",
                "-I",
                SOURCE / "proto",
                "--python_out",
                by_grpc.folder,
                "--grpc_out",
                by_grpc.folder,
                "akin/v1/akin.proto",
                "--plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin",
            ],
            check=True,
        )
        sys.path.append(str(by_grpc.folder))
        channel = self.enterContext(grpc.insecure_channel(by_grpc.environment["AKIN_SERVER"]))
        document = json.loads(by_http.request("/v1/openapi.json", method="GET").body)
        self.assertEqual(
            {f"/v1/{name}" for name, _ in [*REQUESTS, ("Backup", {})]}, set(document["paths"])
        )
        for name, request in REQUESTS:
            if "header" in request:
                field = "data" if name in ("Restore", "StartReindex") else "audio"
                request = {**request, field: base64.b64encode(self.song).decode()}
            expected = self.ask_by_grpc(channel, name, request)
            response = by_http.request(f"/v1/{name}", json.dumps(request))
            lines = [json.loads(line) for line in response.body.splitlines()]
            with self.subTest(name):
                if isinstance(expected, dict):
                    self.assertEqual(lines, [{"error": {"code": response.status, **expected}}])
                    self.assertGreaterEqual(response.status, 400)
                    continue
                content = document["paths"][f"/v1/{name}"]["post"]["responses"]["200"]["content"]
                schema = content[response.getheader("Content-Type")]["schema"]
                self.assertEqual(len(lines), len(expected))
                self.assertTrue(lines)
                for line, message in zip(lines, expected):
                    jsonschema.validate(line, {**schema, "components": document["components"]})
                    # Each library has a random mark in this.
                    if line.pop("revision", None):
                        message.ClearField("revision")
                    self.assertEqual(json_format.ParseDict(line, type(message)()), message)

    def test_a_backup_comes_as_lines_or_as_a_file_and_goes_back_in(self):
        library, empty = self.fill(), WebLibrary(self.addCleanup)
        lines = library.request("/v1/Backup").body.splitlines()
        pieces = b"".join(base64.b64decode(json.loads(line)["data"]) for line in lines)
        file = library.request("/v1/Backup", headers={"Accept": "application/octet-stream"}).body
        for backup in (pieces, file):
            self.assertEqual(empty.call("Restore", backup, replace="true")["trackCount"], "3")

    def test_the_description_is_valid_and_has_the_comments(self):
        library = WebLibrary(self.addCleanup)
        document = json.loads(library.request("/v1/openapi.json", method="GET").body)
        jsonschema.validate(document, json.loads(OPENAPI_SCHEMA.read_text()))
        schemas = document["components"]["schemas"]
        self.assertLessEqual(set(re.findall(r"schemas/(\w+)", json.dumps(document))), set(schemas))
        self.assertIn("0 means 10", schemas["SimilarRequest"]["properties"]["k"]["description"])
        self.assertIn("nearest tracks", document["paths"]["/v1/Similar"]["post"]["description"])

    def test_a_file_may_have_any_type_and_come_in_chunks(self):
        library = self.fill()
        expected = library.call("ClassifyAudio", self.song)
        for kind in ("application/json", "application/x-www-form-urlencoded", "audio/wav"):
            chunks = (self.song[at:at + 100_000] for at in range(0, len(self.song), 100_000))
            response = library.request("/v1/ClassifyAudio", chunks, {"Content-Type": kind})
            self.assertEqual(json.loads(response.body), expected)

    def test_the_query_sets_fields_of_every_kind(self):
        library = self.fill()
        cuts = [
            json.dumps({"number": n + 1, "range": {"startSeconds": 4 * n, "endSeconds": 4 * n + 4}})
            for n in range(2)
        ]
        added = library.call(
            "Add",
            self.song,
            header__source__uri="a&b=ü +",
            tags__year=1969,
            tags__albumArtist='"x"',
            labels__a__b="1",
            labels='{"c": "2"}',
            cuts=cuts,
        )
        track = added["tracks"][1]
        self.assertEqual(
            [track[key] for key in ("uri", "year", "albumArtist", "labels", "cutNumber")],
            ["a&b=ü +", 1969, '"x"', {"a.b": "1", "c": "2"}, 2],
        )
        self.assertEqual(len(library.call("ListTracks", ids=[1, 2])["tracks"]), 2)
        self.assertIn("colour: there is no such field", library.refusal("GetInfo", colour="red"))
        self.assertIn("parameter k", library.refusal("Similar", SEED, k="many"))

    def test_the_examples_of_the_manual_run(self):
        library = self.fill()
        make_tune(library.folder / "song.mp3", 330, 8)
        manual = (SOURCE / "docs/api.md").read_text().split("## Over gRPC")[0]
        examples = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
        script = 'set -e; curl() { command curl -sS --fail-with-body "$@"; }\n' + "".join(examples)
        done = subprocess.run(
            ["bash", "-c", script.replace("localhost:8080", library.host)],
            cwd=library.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        answers = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual(
            [next(iter(answer)) for answer in answers[:3]], ["uri", "tracks", "neighbours"]
        )
        self.assertEqual(len(answers[2]["neighbours"]), 3)
