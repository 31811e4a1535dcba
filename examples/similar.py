"""Adds some files to an akin-server, and asks about the first.

Usage: similar.py FILE...

AKIN_SERVER names the server. For one with TLS, set AKIN_CA and AKIN_TOKEN.
docs/api.md shows how to generate the two akin modules.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from akin.v1 import akin_pb2, akin_pb2_grpc

PIECE_BYTES = 256 * 1024


def connect() -> akin_pb2_grpc.AkinStub:
    address = os.environ.get("AKIN_SERVER", "127.0.0.1:50551")
    options = [("grpc.enable_http_proxy", 0)]
    if "AKIN_CA" not in os.environ:
        return akin_pb2_grpc.AkinStub(grpc.insecure_channel(address, options))
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(Path(os.environ["AKIN_CA"]).read_bytes()),
        grpc.access_token_call_credentials(os.environ["AKIN_TOKEN"].strip()),
    )
    return akin_pb2_grpc.AkinStub(grpc.secure_channel(address, credentials, options))


def upload(path: Path) -> Iterator[akin_pb2.AddRequest]:
    source = akin_pb2.Source(uri=path.resolve().as_uri())
    header = akin_pb2.AddRequest.Header(source=source, size_bytes=path.stat().st_size)
    yield akin_pb2.AddRequest(header=header)
    with path.open("rb") as file:
        while piece := file.read(PIECE_BYTES):
            yield akin_pb2.AddRequest(audio=piece)


def main(names: list[str]) -> None:
    akin = connect()
    ids = [akin.Add(upload(Path(name))).tracks[0].id for name in names]

    genres = akin.Classify(akin_pb2.ClassifyRequest(track_id=ids[0])).genres
    print(f"genre: {genres[0].name} ({genres[0].probability:.0%})")

    query = akin_pb2.SimilarRequest(seeds=[akin_pb2.Seed(track_id=ids[0])], k=5)
    for neighbour in akin.Similar(query).neighbours:
        print(f"{neighbour.similarity:.2f} {neighbour.track.uri}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
