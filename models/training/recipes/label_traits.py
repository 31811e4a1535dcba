#!/usr/bin/env python3
"""Writes the table that the shipped traits model learns from.

Usage: label_traits.py LABELS OUT TEACHER.npy...

LABELS is what split_corpus.py wrote. Tempo and key are those of gtzan10, and energy and valence
the ratings of deam and the quadrants of allmusic4q. `instrumental` is model-labelled, from the
teacher's tag of that name.
"""

import ast
import csv
import struct
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

Row = dict[str, str]

# After the embedding's 200 values.
INSTRUMENTAL_COLUMN = 200 + 23
# Listeners tag few instrumentals so. Songs mostly lie below this, and instrumentals above.
EVEN_ODDS_PROBABILITY = 0.055
# The energy and valence that stand for each of allmusic4q's quadrants.
QUADRANTS = {"Q1": (0.65, 0.64), "Q2": (0.65, 0.4), "Q3": (0.33, 0.36), "Q4": (0.36, 0.58)}


def read_rows(path: Path) -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def instrumental_labels(vectors: Path) -> dict[str, float]:
    """By file, from an array in NumPy's format 1.0."""
    data = vectors.read_bytes()
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    header = ast.literal_eval(data[10:start].decode())
    number = struct.Struct({"<f2": "<e", "<f4": "<f"}[header["descr"]])
    by_file = defaultdict(list)
    for index, row in enumerate(read_rows(vectors.with_suffix(".rows.csv"))):
        offset = start + number.size * (index * header["shape"][1] + INSTRUMENTAL_COLUMN)
        by_file[row["path"]].append(number.unpack_from(data, offset)[0])
    odds = {path: (fmean(values) / EVEN_ODDS_PROBABILITY) ** 3 for path, values in by_file.items()}
    return {path: value / (1 + value) for path, value in odds.items()}


def main(labels: Path, out: Path, *teacher: Path) -> None:
    rows: dict[str, Row] = {}
    for row in read_rows(labels / "gtzan10.csv"):
        rows[row["path"]] = {column: row[column] for column in ("split", "bpm", "key")}
    for row in read_rows(labels / "deam.csv"):
        rows[row["path"]] = {"split": row["split"],
                             "energy": f"{(float(row['arousal']) - 1) / 8:.4f}",
                             "valence": f"{(float(row['valence']) - 1) / 8:.4f}"}
    for row in read_rows(labels / "allmusic4q.csv"):
        if row["split"] != "test":
            energy, valence = QUADRANTS[row["quadrant"]]
            rows[row["path"]] = {"split": row["split"], "energy": str(energy),
                                 "valence": str(valence)}
    heard = {row["path"] for row in read_rows(labels / "embedding.csv")}
    corpus = {row["path"] for table in labels.glob("*.csv") for row in read_rows(table)}
    for vectors in teacher:
        for path, share in instrumental_labels(vectors).items():
            if path in heard or path not in corpus:
                rows.setdefault(path, {"split": "train"})["instrumental"] = f"{share:.3f}"
    with open(out, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["path", "split", "bpm", "key", "energy", "valence",
                                       "instrumental"])
        writer.writeheader()
        writer.writerows({"path": path} | row for path, row in rows.items())


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
