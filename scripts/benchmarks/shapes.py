"""Shapes of real work that could be quadratic, each at one size and at ten times that size, in CPU time."""

import base64
import hashlib
import http.client
import http.server
import json
import resource
import shutil
import subprocess
import threading
from functools import partial
from pathlib import Path
from typing import Any, Callable

import fixtures
from plan import Figures, Plan
from processes import Server
from report import Report

Request = tuple[str, dict[str, str]]
Response = tuple[str, bytes, dict[str, str]]
SECRET: str = "tk_91aa77bc02d4"


def token(*parts: object) -> str:
    return "t" + hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def as_json(value: Any) -> Response:
    return "application/json", json.dumps(value).encode(), {}


class API(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    answers: list[Callable[[str], Response]] = []

    def do_GET(self) -> None:
        kind, body, headers = self.answers[-1](self.path)
        self.send_response(200)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        pass


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Shapes:
    """Each method prepares one shape at a size, and returns the CPU time of the part that is measured."""

    def __init__(self, cassette: str, url: str) -> None:
        self.cassette: str = cassette
        self.url: str = url

    def session(self, arguments: list[str], requests: list[Request], status: int = 200) -> float:
        before = cpu_of_children()
        with Server(
            [self.cassette, *arguments, "--target", self.url, "--port", "PORT"], status=int(status != 200)
        ) as server:
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
            for target, headers in requests:
                connection.request("GET", target, headers=headers)
                response = connection.getresponse()
                response.read()
                if response.status != status:
                    raise SystemExit(f"cassette {arguments[0]} answered {target} with {response.status}")
        return cpu_of_children() - before

    def command(self, *arguments: str) -> float:
        before = cpu_of_children()
        subprocess.run([self.cassette, *arguments], check=True, capture_output=True)
        return cpu_of_children() - before

    def record(self, path: str, requests: list[Request], answer: Callable[[str], Response], *flags: str) -> float:
        API.answers = [answer]
        return self.session(["record", path, *flags], requests)

    def all_miss(self, count: int) -> float:
        fixtures.write_cassette("work/c.json", ((f"/s?page={n}&ts=0", "{}") for n in range(count)), self.url)
        return self.session(["replay", "work/c.json"], [(f"/s?page={n}&ts=1", {}) for n in range(count)], 501)

    def one_url(self, step: str, count: int) -> float:
        def calls(run: int) -> list[Request]:
            return [("/me", {"Authorization": f"Bearer {token(n, run)}", "X-Seq": f"{n}-{run}"}) for n in range(count)]

        self.record("work/c.json", calls(0), lambda _: as_json({}))
        if step == "replay":
            return self.session(["replay", "work/c.json"], calls(1))
        if step == "record":
            return self.session(["record", "work/c.json"], calls(1))
        self.session(["record", "work/d.json"], calls(1))
        return self.command("diff", "work/c.json", "work/d.json")

    def folder(self, count: int) -> float:
        for n in range(count):
            fixtures.write_cassette(
                f"work/{n}.json", [("/me", "{}"), (f"/s?page={n}", "{}"), (f"/i/{n}", "{}")], self.url
            )
        return self.session(
            ["replay", "work"], [(path, {}) for n in range(count) for path in ["/me", f"/s?page={n}", f"/i/{n}"]]
        )

    def new_cookies(self, count: int) -> float:
        return self.record(
            "work/c.json",
            [(f"/{n}", {}) for n in range(count)],
            lambda path: ("application/json", fixtures.item(1).encode(), {"Set-Cookie": f"session={token(path)}"}),
        )

    def base64_value(self, count: int) -> float:
        blob = base64.b64encode(f"{SECRET} and ".encode() * count).decode()
        return self.record("work/c.json", [("/", {"X-Api-Key": SECRET})], lambda _: as_json({"blob": blob}))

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
            return [(f"/a?id={token(n, run)}", {}) for n in range(count)]

        self.record("work/c.json", calls(0), lambda path: as_json({"path": path}))
        return self.session(["replay", "work/c.json", *mode], calls(1))

    def stand_ins(self, count: int) -> float:
        calls: list[Request] = [(f"/{n}", {}) for n in range(count)]
        self.record(
            "work/c.json", calls, lambda path: as_json({"secret": base64.b64encode(token(path).encode()).decode()})
        )
        return self.session(["replay", "work/c.json"], calls)

    def codec(self, kind: str, encode: Callable[[list[bytes]], bytes], count: int) -> float:
        """A body with a secret in each element is recorded, and then recorded again with one element changed."""

        def record(last: bytes) -> float:
            body = encode([b"w%d %s" % (n, SECRET.encode()) for n in range(count)] + [last])
            return self.record("work/c.json", [("/", {"X-Api-Key": SECRET})], lambda _: (kind, body, {}))

        return record(b"was") + record(b"will be")

    @property
    def all(self) -> dict[str, tuple[Callable[[int], float], int]]:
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
            "Stand-ins": (self.stand_ins, 500),
            "XML": (partial(self.codec, "text/xml", xml), 3000),
            "Protobuf": (partial(self.codec, "application/x-protobuf", protobuf), 3000),
            "gRPC-web messages": (partial(self.codec, "application/grpc-web", frames), 3000),
            "MessagePack": (partial(self.codec, "application/msgpack", message_pack), 3000),
            "Server-sent events": (partial(self.codec, "text/event-stream", events), 3000),
        }


def trial(shape: Callable[[int], float], count: int) -> Figures:
    shutil.rmtree("work", ignore_errors=True)
    Path("work").mkdir()
    return {"seconds": shape(count)}


def run(plan: Plan, report: Report) -> None:
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), API) as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        rows: dict[str, tuple[int, float, float]] = {}
        for name, (shape, count) in Shapes(plan.cassette, f"http://127.0.0.1:{api.server_port}").all.items():
            found = plan.medians({"small": partial(trial, shape, count), "large": partial(trial, shape, 10 * count)})
            rows[name] = count, found["small"]["seconds"], found["large"]["seconds"]
        api.shutdown()
    report.table(
        ["Shape", "Size", "CPU time", "Times"],
        [
            [name, f"{count:,} to {10 * count:,}", f"{small:.2f} to {large:.2f} s", f"{large / small:.1f}"]
            for name, (count, small, large) in rows.items()
        ],
    )
    report.at_most(
        f"Worst growth: {len(rows)} shapes of work", max(large / small for _, small, large in rows.values()), 12
    )
