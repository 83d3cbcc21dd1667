"""Runs the command for one series of requests, against an API that answers as it is told, and measures the growth."""
import hashlib
import http.client
import http.server
import json
import resource
import shutil
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator

from plan import Figures, Plan
from processes import Server
from report import Report

Response = tuple[str, bytes, dict[str, str]]
# Prepares work of a size, and returns the CPU time of the part that is measured. The number is the smaller size.
Shape = tuple[Callable[[int], float], int]
JSON: dict[str, str] = {"Content-Type": "application/json"}


@dataclass(frozen=True)
class Request:
    target: str
    headers: dict[str, str] = field(default_factory=dict)
    # A request with a body is a POST.
    body: bytes | None = None


def token(*parts: object) -> str:
    return "t" + hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def as_json(value: Any) -> Response:
    return "application/json", json.dumps(value).encode(), {}


def post(value: Any, target: str = "/rows") -> Request:
    return Request(target, JSON, json.dumps(value).encode())


class API(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    answers: list[Callable[[Request], Response]] = []

    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind, body, headers = self.answers[-1](Request(self.path, dict(self.headers), sent))
        self.send_response(200)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments: Any) -> None:
        pass


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Sessions:
    """Each method returns the CPU time of the command."""

    def __init__(self, cassette: str, url: str) -> None:
        self.cassette: str = cassette
        self.url: str = url
        self.peak_mib: float = 0

    def serve(self, arguments: list[str], client: Callable[[int], None], status: int = 0) -> float:
        """`client` is given the port."""
        before = cpu_of_children()
        with Server([self.cassette, *arguments, "--port", "PORT"], status=status) as server:
            client(server.port)
        self.peak_mib = server.final_peak_mib
        return cpu_of_children() - before

    def session(self, arguments: list[str], requests: list[Request], status: int = 200, target: bool = True) -> float:
        def client(port: int) -> None:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
            for request in requests:
                method = "GET" if request.body is None else "POST"
                connection.request(method, request.target, request.body, request.headers)
                response = connection.getresponse()
                body = response.read()
                if response.status != status:
                    raise SystemExit(f"cassette {arguments[0]} answered with {response.status}: {body[:600]!r}")
        return self.serve([*arguments, *(["--target", self.url] if target else [])], client, int(status != 200))

    def command(self, *arguments: str) -> float:
        before = cpu_of_children()
        subprocess.run([self.cassette, *arguments], check=True, capture_output=True)
        return cpu_of_children() - before

    def record(self, requests: list[Request], answer: Callable[[Request], Response] = lambda _: as_json({}),
               *flags: str) -> float:
        API.answers = [answer]
        return self.session(["record", "work/c.json", *flags], requests)

    def replay(self, requests: list[Request], *flags: str, status: int = 200) -> float:
        return self.session(["replay", "work/c.json", *flags], requests, status)


@contextmanager
def api() -> Iterator[str]:
    """Gives the URL of the API."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), API) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def clear_work() -> None:
    shutil.rmtree("work", ignore_errors=True)
    Path("work").mkdir()


def trial(work: Callable[[int], float], count: int) -> Figures:
    clear_work()
    return {"seconds": work(count)}


def report_growth(title: str, shapes: dict[str, Shape], plan: Plan, report: Report) -> None:
    rows = []
    for name, (work, count) in shapes.items():
        found = plan.medians({"small": partial(trial, work, count), "large": partial(trial, work, 10 * count)})
        rows.append((name, count, found["small"]["seconds"], found["large"]["seconds"]))
    report.table(
        [title.capitalize(), "Size", "CPU time", "Times"],
        [[name, f"{count:,} to {10 * count:,}", f"{small:.2f} to {large:.2f} s", f"{large / small:.1f}"]
         for name, count, small, large in rows])
    report.at_most(f"Worst growth: {title}, of {len(rows)}", max(large / small for *_, small, large in rows), 12)
