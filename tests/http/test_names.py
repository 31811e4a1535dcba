"""The caller's own URIs and labels, through the API and the CLI, and in bulk."""

import csv
import json
import re
import unittest

from programs import make_tune
from web import WebLibrary

MANIFEST = """Our catalogue

Path;URI;Artist;Label:Region;label:plays;SKU
music/1.wav;shop:1;Ann;"de;fr";5;a
music/2.wav;shop:2;Bo;de;120;b
music/3.wav;shop:3;;fr;;c
music/4.wav;;;;-2.5;d
"""


def uris(tracks):
    return sorted(track["uri"].rsplit("/")[-1] for track in tracks)


class NamesTest(unittest.TestCase):
    def setUp(self):
        self.library = WebLibrary(self.addCleanup)
        self.folder = self.library.folder
        for number in range(1, 5):
            make_tune(self.library.music / f"{number}.wav", 110 * number, 4)
        self.manifest = self.folder / "manifest.csv"
        self.manifest.write_text(MANIFEST)
        self.said = self.library.run("add", "--manifest", self.manifest, "-j", "1").stderr

    def listed(self, **criteria):
        found = {
            side: uris(self.library.call("ListTracks", {"filter": {side: criteria}})["tracks"])
            for side in ("include", "exclude")
        }
        self.assertEqual(sorted(sum(found.values(), [])), ["4.wav", "shop:1", "shop:2", "shop:3"])
        return found["include"]

    def labels(self, uri):
        return self.library.call("GetTrack", source__uri=uri)["labels"]

    def test_filters_by_labels_origins_and_lists(self):
        self.assertEqual(
            self.listed(labels=[{"name": "REGION", "values": ["fr", "it"]}]), ["shop:1", "shop:3"]
        )
        self.assertEqual(self.listed(labels=[{"name": "region", "values": ["DE"]}]), [])
        self.assertEqual(
            self.listed(labels=[{"name": "plays", "range": {"max": 5}}]), ["4.wav", "shop:1"]
        )
        self.assertEqual(
            self.listed(labels=[{"name": "plays", "anyValue": True}]), ["4.wav", "shop:1", "shop:2"]
        )
        self.assertEqual(self.listed(labels=[{"name": "plays", "values": []}]), [])
        self.assertEqual(
            self.listed(labels=[{"name": "plays", "values": ["120;5"]}]), ["shop:1", "shop:2"]
        )
        self.assertEqual(self.listed(origins=[""]), ["shop:1", "shop:2", "shop:3"])
        self.assertEqual(
            self.listed(listed={"ids": [1, 2**62], "uris": ["shop:3", "shop"]}),
            ["shop:1", "shop:3"],
        )
        self.assertEqual(self.listed(listed={}), [])
        far = {"seeds": [{"trackId": 1}], "k": 1, "filter": {"include": {"listed": {"ids": [4]}}}}
        self.assertEqual(self.library.call("Similar", far)["neighbours"][0]["track"]["id"], "4")
        far["filter"]["include"]["listed"]["ids"] *= 100_001
        self.assertIn("limit is 100000", self.library.refusal("Similar", far))

        (self.folder / "uris.txt").write_text('\ufeffshop:1\r\n\r\n"shop:2"\r\n')
        options = "--listed-uris uris.txt --not-label region=fr --label-range plays=1-".split()
        self.assertEqual(uris(self.library.ask("list", *options)), ["shop:2"])
        self.assertIn(
            "shop:1 is no id", self.library.run("list", "--listed-ids", "uris.txt", status=2).stderr
        )

    def test_a_uri_works_wherever_an_id_does(self):
        library = self.library
        for name, by_id, by_uri in (
            ("Similar", {"seeds": [{"trackId": 2}]}, {"seeds": [{"source": {"uri": "shop:2"}}]}),
            ("Classify", {"trackId": 2}, {"source": {"uri": "shop:2"}}),
        ):
            self.assertEqual(library.call(name, by_id), library.call(name, by_uri))
        self.assertEqual(library.ask("similar", "shop:2"), library.ask("similar", "2"))
        file = (library.music / "4.wav").as_uri()
        self.assertEqual(library.call("GetTrack", source__uri=file)["id"], "4")
        library.call(
            "Add", (library.music / "1.wav").read_bytes(), source__uri=file, source__origin="b"
        )
        self.assertIn("several origins", library.refusal("GetTrack", source__uri=file))
        both = {"sources": [{"uri": "shop:1"}, {"uri": "shop:9"}]}
        self.assertIn("shop:9", library.refusal("DeleteTracks", both, 404))
        self.assertEqual(
            library.call("DeleteTracks", sources='{"uri": "shop:1"}')["deletedCount"], 1
        )
        library.run("remove", "shop:3")
        self.assertEqual(uris(library.ask("list")), ["4.wav", "4.wav", "shop:2"])

    def test_labels_are_edited_within_limits_and_outlast_a_new_upload(self):
        library = self.library
        library.run("tag", "shop:2", "--label", "Explicit=no", "--label", "plays=", "--reset")
        library.call("Add", (library.music / "3.wav").read_bytes(), source__uri="shop:2")
        self.assertEqual(self.labels("shop:2"), {"explicit": "no", "region": "de"})
        for labels, cause in (
            ({"a b": "c"}, "label's name"),
            ({"a": "b\nc"}, "one line"),
            ({"a": "x" * 1025}, "limit is 1024"),
            ({"A": "1", "a": "2"}, "twice"),
            ({f"n{n}": "x" for n in range(31)}, "33 labels"),
        ):
            self.assertIn(
                cause, library.refusal("EditTags", {"edits": [{"trackId": 2, "labels": labels}]})
            )
        self.assertIn("twice", library.refusal("Add", b"audio", labels__region=["de", "at"]))
        library.run("tag", "2", "--clear-labels")
        self.assertEqual(self.labels("shop:2"), {})

    def test_a_manifest_resumes_relabels_and_names_each_failing_row(self):
        self.assertIn("the column sku is not used", self.said)
        (self.library.music / "text.mp3").write_text("not audio")
        self.manifest.write_text(
            MANIFEST.replace("Bo;de;120", "Cy;;121") + "music/no.wav;shop:5\n"
            "music/text.mp3;shop:6\nmusic/1.wav;shop:1\nmusic/1.wav;a;;;;;;b\n"
            "music/2.wav;shop:7\n"
        )
        for uploaded in (2, 0):
            done = self.library.run("--json", "add", "--manifest", self.manifest, status=1)
            summary = json.loads(done.stdout.splitlines()[-1])["summary"]
            self.assertEqual((summary["uploaded"], summary["failed"]), (uploaded, 4))
            for cause in (
                "row 8: no such file",
                "row 9, .*not audio",
                "row 10: row 4 has the same URI",
                "row 11: more cells",
            ):
                self.assertRegex(done.stderr, cause)
        self.assertEqual(self.labels("shop:2"), {"plays": "121"})
        self.assertEqual(self.library.ask("info", "shop:2")[0]["artist"], "Cy")

    def test_a_uri_that_is_a_number_does_not_pass_for_an_id(self):
        self.manifest.write_text("path,uri\nmusic/1.wav,2\n")
        self.library.run("add", "--manifest", self.manifest)
        for command in ("remove", "similar"):
            self.assertIn("write uri:2", self.library.run(command, "2", status=1).stderr)
        self.assertEqual(uris(self.library.ask("info", "id:2")), ["shop:2"])
        (self.folder / "list").write_text("2\n")
        self.assertEqual(uris(self.library.ask("list", "--listed-uris", "list")), ["2"])
        self.assertEqual(uris(self.library.ask("list", "--listed-ids", "list")), ["shop:2"])

    def test_a_number_with_separators_in_a_label_is_named(self):
        self.manifest.write_text(MANIFEST.replace("Bo;de;120", "Bo;de;1,200"))
        said = self.library.run("add", "--manifest", self.manifest).stderr
        self.assertEqual(re.findall(r"(\w+) \"(.*)\" stays text", said), [("plays", "1,200")])

    def test_labels_go_out_with_an_export_and_back_in(self):
        table = self.folder / "tracks.csv"
        self.library.run("export", "-o", table)
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual([row["label:plays"] for row in rows], ["5", "120", "", "'-2.5"])
        self.assertIn("0 tracks tagged", self.library.run("tag", "--labels", table).stderr)
        table.write_text("uri,label:region\nshop:3,it\nshop:2,\n")
        self.library.run("tag", "--labels", table)
        self.assertEqual([self.labels(uri)["region"] for uri in ("shop:2", "shop:3")], ["de", "it"])

    def test_exported_neighbours_and_inner_products_have_akins_order(self):
        for number in range(5, 25):
            make_tune(self.library.music / "more" / f"{number}.wav", round(15 * 1.28**number), 4)
        self.library.add(self.library.music / "more")
        vectors = {
            track["id"]: track["descriptor"]
            for track in self.library.ask("export", "--inner-product")
        }
        rows = list(csv.DictReader(self.library.run("export", "-k", "10").stdout.splitlines()))
        compared = 0
        for track in self.library.ask("export", "--neighbours", "10"):
            ids = [near["id"] for near in track["neighbours"]]
            self.assertEqual(ids, [row["neighbour_id"] for row in rows if row["id"] == track["id"]])
            answer = self.library.call("Similar", {"seeds": [{"trackId": track["id"]}]})
            self.assertEqual(ids, [near["track"]["id"] for near in answer["neighbours"]])
            own = vectors[track["id"]]
            # Near copies have a rule of their own.
            products = [
                sum(a * b for a, b in zip(own, vectors[near["id"]]))
                for near in track["neighbours"]
                if near["similarity"] < 0.93
            ]
            for nearer, further in zip(products, products[1:]):
                self.assertGreater(nearer, further - 5e-4)
                compared += 1
        self.assertGreater(compared, 100)
        self.assertIn(
            "only the default",
            self.library.run("export", "--inner-product", "--descriptor", "mcrbm", status=1).stderr,
        )
