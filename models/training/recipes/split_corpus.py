#!/usr/bin/env python3
"""Splits every set by artist, and lists what each shipped model may learn from.

Usage: split_corpus.py DATA CORPUS OUT. docs/models.md has the rules. It writes into OUT:

  SET.csv          each set's labels, with a `split` column
  deam-single.csv  the test rows of deam that have one genre
  embedding.csv    what the embedding may hear: `train` rows to learn from, and `valid` ones
"""

import csv
import hashlib
import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

Row = dict[str, str]
Name = frozenset[str]

LABELLED_SETS = ("gtzan10", "deam", "allmusic4q", "allmusic-moods")
SONG_SETS = ("korean-songs", "pop-songs", "memo-songs")
BENCHMARKS = ("gtzan6", "homburg3")
VALID_PERCENT = 15
TEST_PERCENT = 15


def names_in(artists: str) -> list[Name]:
    """Each artist as a set of words, since the sets differ in accents, articles and word order."""
    plain = re.sub(r"[\u0300-\u036f'’.]", "", unicodedata.normalize("NFKD", artists.casefold()))
    names = (frozenset(re.findall(r"\w+", part)) - {"the", "and"}
             for part in re.split(r";| feat | ft | featuring ", plain))
    return [name for name in names if name]


def group_artists(rows: list[Row]) -> None:
    """Gives rows the same `group` if they share an artist, as "Bob Marley" and "Bob Marley & the
    Wailers" do. A row without an artist is a group of its own."""
    names = sorted({name for row in rows for name in names_in(row["artist"])}, key=sorted)
    groups = {name: [name] for name in names}

    def join(a: Name, b: Name) -> None:
        if groups[a] is not groups[b]:
            joined = groups[a] + groups[b]
            groups.update((name, joined) for name in joined)

    for part in (name for name in names if len(name) > 1):
        for whole in (name for name in names if part < name):
            join(part, whole)
    for row in rows:
        credited = names_in(row["artist"])
        for guest in credited[1:]:
            join(credited[0], guest)
    for row in rows:
        credited = names_in(row["artist"])
        row["group"] = (min(" ".join(sorted(name)) for name in groups[credited[0]]) if credited
                        else f"{row['source']} {Path(row['path']).name}")


def read_labels(folder: Path) -> list[Row]:
    with open(folder / "labels.csv", newline="", encoding="utf-8") as file:
        return [row | {"path": str(folder / row["path"]), "source": folder.name}
                for row in csv.DictReader(file)]


def read_tags(folder: Path) -> list[Row]:
    rows = []
    for path in sorted(p for p in folder.rglob("*") if p.suffix.lower() == ".mp3"):
        probe = subprocess.run(["ffprobe", "-v", "quiet", "-show_entries", "format_tags", "-of",
                                "json", str(path)], capture_output=True, check=False)
        tags = json.loads(probe.stdout.decode(errors="replace")).get("format", {}).get("tags", {})
        rows.append({"path": str(path), "artist": tags.get("artist", ""), "source": folder.name})
    return rows


def split_groups(rows: list[Row]) -> dict[str, str]:
    """By a hash of the name, except that GTZAN's published split decides for its artists, and that
    those of homburg3 are tested on."""
    splits = {}
    for row in rows:
        percent = int(hashlib.sha256(row["group"].encode()).hexdigest(), 16) % 100
        splits[row["group"]] = ("test" if percent < TEST_PERCENT else
                                "valid" if percent < TEST_PERCENT + VALID_PERCENT else "train")
    for split in ("train", "valid", "test"):
        splits.update((row["group"], split) for row in rows
                      if row["source"] == "gtzan10" and row["split"] == split)
    splits.update((row["group"], "test") for row in rows if row["source"] == "homburg3")
    return splits


def write_table(path: Path, rows: list[Row]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)


def main(data: Path, corpus: Path, out: Path) -> None:
    sets = {name: read_labels(corpus / name) for name in LABELLED_SETS}
    sets |= {name: read_tags(corpus / name) for name in SONG_SETS}
    sets["library"] = read_tags(data / "library")
    rows = [row for table in sets.values() for row in table]
    benchmark_rows = [row for name in BENCHMARKS for row in read_labels(data / name)]
    group_artists(rows + benchmark_rows)
    splits = split_groups(rows + benchmark_rows)
    for row in rows:
        if row["source"] in SONG_SETS and not row["artist"]:
            splits[row["group"]] = "train"  # Nothing can be tested on them.
        row.setdefault("split", splits[row["group"]])

    out.mkdir(parents=True, exist_ok=True)
    for name, table in sets.items():
        write_table(out / f"{name}.csv", table)
    write_table(out / "deam-single.csv",
                [row for row in sets["deam"]
                 if row["split"] == "test" and row["genre"] and ";" not in row["genre"]])
    reserved = {row["group"] for row in benchmark_rows}
    reserved_clips = {Path(row["path"]).stem for row in benchmark_rows}
    write_table(out / "embedding.csv", [
        {column: row.get(column, "") for column in ("path", "genre", "moods", "source")}
        | {"artist": row["group"], "split": splits[row["group"]]}
        for row in rows
        if row["split"] in ("train", "valid") and splits[row["group"]] != "test"
        and row["group"] not in reserved and Path(row["path"]).stem not in reserved_clips])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
