"""Shapes of real work that could be quadratic, each at one size and at ten times that size, in CPU time."""
import base64
import json
import random
from functools import partial
from pathlib import Path
from typing import Callable

import fixtures
from plan import Plan
from report import Report
from sessions import API, Request, Response, Sessions, Shape, api, as_json, post, report_growth, token

SECRET: str = "tk_91aa77bc02d4"


class Shapes(Sessions):
    def all_miss(self, count: int) -> float:
        fixtures.write_cassette("work/c.json", ((f"/s?page={n}&ts=0", "{}") for n in range(count)), self.url, {})
        return self.replay([Request(f"/s?page={n}&ts=1") for n in range(count)], status=501)

    def one_url(self, step: str, count: int) -> float:
        def calls(run: int) -> list[Request]:
            return [Request("/me", {"Authorization": f"Bearer {token(n, run)}", "X-Request-Id": f"{n}-{run}"})
                    for n in range(count)]

        self.record(calls(0), lambda _: as_json({}))
        if step == "replay":
            return self.replay(calls(1))
        if step == "record":
            return self.session(["record", "work/c.json"], calls(1))
        self.session(["record", "work/d.json"], calls(1))
        return self.command("diff", "work/c.json", "work/d.json")

    def folder(self, count: int) -> float:
        for n in range(count):
            fixtures.write_cassette(
                f"work/{n}.json", [("/me", "{}"), (f"/s?page={n}", "{}"), (f"/i/{n}", "{}")], self.url, {}
            )
        return self.session(
            ["replay", "work"], [Request(path) for n in range(count) for path in ["/me", f"/s?page={n}", f"/i/{n}"]]
        )

    def new_cookies(self, count: int) -> float:
        return self.record(
            [Request(f"/{n}") for n in range(count)],
            lambda sent: ("application/json", fixtures.item(1).encode(), {"Set-Cookie": f"session={token(sent)}"}),
        )

    def base64_value(self, count: int) -> float:
        blob = base64.b64encode(f"{SECRET} and ".encode() * count).decode()
        return self.record([Request("/", {"X-Api-Key": SECRET})], lambda _: as_json({"blob": blob}))

    def side_files(self, count: int) -> float:
        for n in range(count):
            Path(f"work/{n}.files").mkdir()
            Path(f"work/{n}.files/{n:016x}.png").write_bytes(b"\0old")
            response = {"status": 200, "headers": ["Content-Type: image/png"], "file": f"{n}.files/{n:016x}.png"}
            interaction = {"request": {"method": "GET", "url": self.url}, "response": response}
            Path(f"work/{n}.json").write_text(json.dumps({"cassette": 1, "interactions": [interaction]}))
        API.answers = [lambda _: ("image/png", b"\0new", {})]
        return self.command("refresh", "work")

    def echo(self, mode: list[str], count: int) -> float:
        def calls(run: int) -> list[Request]:
            return [Request(f"/a?id={token(n, run)}") for n in range(count)]

        self.record(calls(0), lambda sent: as_json({"path": sent.target}))
        return self.replay(calls(1), *mode)

    def upload(self, count: int) -> float:
        """A create that sends a file as base64 is recorded again, and then resent."""
        calls = [post({"file": base64.b64encode(random.Random(0).randbytes(count)).decode()})]
        self.record(calls, lambda _: as_json({"id": 1}), "--keep", "request.body.file")
        again = self.record(calls, lambda _: as_json({"id": 2}))
        return again + self.command("refresh", "work/c.json", "--resend", "/rows")

    def made_ids(self, count: int) -> float:
        """Each create is followed by a read of its record, and the API has other ids when that is recorded again."""
        def record(first: int) -> float:
            calls: list[Request] = []
            for n in range(count):
                calls += [post({"n": f"row {n}", "qty": 1}), Request(f"/rows/{first + n}")]

            def answer(sent: Request) -> Response:
                number = first + int(json.loads(sent.body)["n"][4:]) if sent.body else int(sent.target[6:])
                return as_json({"id": number, "qty": 1, "state": "open"})
            return self.record(calls, answer, "--keep-values")

        record(100_000)
        return record(200_000)

    def stand_ins(self, count: int) -> float:
        calls: list[Request] = [Request(f"/{n}") for n in range(count)]
        self.record(calls, lambda sent: as_json({"secret": base64.b64encode(token(sent).encode()).decode()}))
        return self.replay(calls)

    def codec(self, kind: str, encode: Callable[[list[bytes]], bytes], count: int) -> float:
        """A body with a secret in each element is recorded, and then recorded again with one element changed."""

        def record(last: bytes) -> float:
            body = encode([b"w%d %s" % (n, SECRET.encode()) for n in range(count)] + [last])
            return self.record([Request("/", {"X-Api-Key": SECRET})], lambda _: (kind, body, {}))

        return record(b"was") + record(b"will be")

    @property
    def all(self) -> dict[str, Shape]:
        def protobuf(texts: list[bytes]) -> bytes:
            return b"".join(bytes([10, len(text) + 2, 10, len(text)]) + text for text in texts)

        def frames(texts: list[bytes]) -> bytes:
            return b"".join(bytes([0, 0, 0, 0, len(text) + 2, 10, len(text)]) + text for text in texts)

        def xml(texts: list[bytes]) -> bytes:
            return b"<r>%s</r>" % b"".join(b"<i><t>%s</t></i>" % text for text in texts)

        def message_pack(texts: list[bytes]) -> bytes:
            return (
                b"\xdd"
                + len(texts).to_bytes(4, "big")
                + b"".join(b"\x81\xa1t\xd9" + bytes([len(text)]) + text for text in texts)
            )

        def events(texts: list[bytes]) -> bytes:
            return b"".join(b'data: {"t":"%s"}\n\n' % text for text in texts)

        return {
            "Every request misses": (self.all_miss, 1000),
            "One URL with many tokens: replay": (partial(self.one_url, "replay"), 500),
            "One URL with many tokens: recording again": (partial(self.one_url, "record"), 500),
            "One URL with many tokens: diff": (partial(self.one_url, "diff"), 500),
            "A folder of cassettes": (self.folder, 300),
            "A new cookie in each response": (self.new_cookies, 500),
            "A secret many times in base64": (self.base64_value, 10_000),
            "Replacing side files in a folder": (self.side_files, 100),
            "Echo": (partial(self.echo, ["--ignore", "request.query.id"]), 500),
            "Learning": (partial(self.echo, ["--learn"]), 200),
            "A large upload": (self.upload, 100_000),
            "Made ids, recorded again": (self.made_ids, 300),
            "Stand-ins": (self.stand_ins, 500),
            "XML": (partial(self.codec, "text/xml", xml), 3000),
            "Protobuf": (partial(self.codec, "application/x-protobuf", protobuf), 3000),
            "gRPC-web messages": (partial(self.codec, "application/grpc-web", frames), 3000),
            "MessagePack": (partial(self.codec, "application/msgpack", message_pack), 3000),
            "Server-sent events": (partial(self.codec, "text/event-stream", events), 3000),
        }


def run(plan: Plan, report: Report) -> None:
    with api() as url:
        report_growth("shape of work", Shapes(plan.cassette, url).all, plan, report)
