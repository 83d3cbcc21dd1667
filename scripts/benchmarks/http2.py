"""Replay over HTTP/2 in clear text, under h2load."""

import re
import subprocess
from functools import partial
from pathlib import Path
from typing import Callable

import fixtures
from plan import Figures, Plan
from processes import LOAD_SECONDS, Server, nginx
from report import Report

HEADER_FLAGS: list[str] = [f"-H{name}: {value}" for name, value in fixtures.REQUEST_HEADERS.items()]


def load(server: Server, count: int) -> float:
    """Asks for the items below `count` in turn, on 32 connections of 10 streams. Returns requests a second."""
    Path("urls").write_text("".join(f"http://127.0.0.1:{server.port}/items/{n}\n" for n in range(count)))
    command = ["h2load", "-t1", "-c32", "-m10", f"-D{LOAD_SECONDS}", "-i", "urls", *HEADER_FLAGS]
    output = subprocess.check_output(command, text=True)
    if " 0 failed, 0 errored, 0 timeout" not in output or " 0 3xx, 0 4xx, 0 5xx" not in output:
        raise SystemExit(f"{server.name} failed under load:\n{output}")
    return float(re.findall(r"([\d.]+) req/s,", output)[0])


def serve(start: Callable[[], Server], count: int) -> Figures:
    with start() as server:
        rate = load(server, count)
        for number in range(0, count, max(1, count // 20)):
            url = f"http://127.0.0.1:{server.port}/items/{number}"
            body = subprocess.check_output(["curl", "-sS", "--http2-prior-knowledge", *HEADER_FLAGS, url], text=True)
            if body != fixtures.item(number):
                raise SystemExit(f"{server.name} gave a wrong answer to {url}")
        return {"rate": rate}


def run(plan: Plan, report: Report) -> None:
    servers: dict[str, Callable[[], Server]] = {
        "cassette": lambda: Server([plan.cassette, "replay", "c.json", "--port", "PORT"]),
        "nginx": lambda: nginx("root files; open_file_cache max=20000;", protocol="http2"),
    }
    results: list[dict[str, Figures]] = []
    for count in [10, 10_000]:
        fixtures.write_cassette("c.json", fixtures.items(count))
        fixtures.write_files("files", fixtures.items(count))
        results.append(plan.medians({name: partial(serve, start, count) for name, start in servers.items()}))
        ratio = results[-1]["cassette"]["rate"] / results[-1]["nginx"]["rate"]
        report.at_least(f"HTTP/2 replay throughput to nginx's, {count:,} interactions", ratio, 0.5)
    report.table(
        ["HTTP/2 server", "Requests a second, 10 interactions", "At 10,000"],
        [[name, *(f"{result[name]['rate']:,.0f}" for result in results)] for name in servers],
    )
