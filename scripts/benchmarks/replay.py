"""Replay over a socket: throughput, start-up and memory."""
import os
import subprocess
import sys
from functools import partial
from typing import Callable

import fixtures
from plan import Figures, Plan
from processes import Server, hoverfly, mitmproxy, nginx
from report import Report


def serve(start: Callable[[], Server], count: int) -> Figures:
    with start() as server:
        server.check(f"/items/{count - 1}", fixtures.item(count - 1))
        seconds = server.age
        rate, _ = server.load(32, count)
        for number in range(0, count, max(1, count // 200)):
            server.check(f"/items/{number}", fixtures.item(number))
        return {"rate": rate, "start": seconds, "peak": server.peak_mib}


def start_on_flat_bodies(plan: Plan) -> Figures:
    with Server([plan.cassette, "replay", "c.json", "--port", "PORT"]) as server:
        server.check("/items/9999", fixtures.flat_item(9999))
        return {"start": server.age}


def python_load() -> Figures:
    """The call alone, without the interpreter's own start."""
    program = "import json, time; t = time.perf_counter(); json.load(open('c.json')); print(time.perf_counter() - t)"
    return {"start": float(subprocess.check_output([sys.executable, "-c", program]))}


def run(plan: Plan, report: Report) -> None:
    servers: dict[str, Callable[[], Server]] = {
        "cassette": lambda: Server([plan.cassette, "replay", "c.json", "--port", "PORT"]),
        "nginx": lambda: nginx("root files; open_file_cache max=20000;"),
        "mitmproxy": lambda: mitmproxy(
            plan.mitmdump, "--mode", f"reverse:http://{fixtures.HOST}", "-S", "c.har", "--set", "server_replay_reuse",
            "--set", "server_replay_extra=404", "--set", "connection_strategy=lazy"),
    }
    if plan.hoverfly:
        servers["Hoverfly"] = partial(hoverfly, plan.hoverfly, "-webserver", "-import", "simulation.json")

    results: dict[int, dict[str, Figures]] = {}
    for count in [10, 10_000]:
        fixtures.write_cassette("c.json", fixtures.items(count))
        fixtures.write_har("c.har", fixtures.items(count))
        fixtures.write_simulation("simulation.json", fixtures.items(count))
        fixtures.write_files("files", fixtures.items(count))
        trials = {name: partial(serve, start, count) for name, start in servers.items()}
        results[count] = plan.medians({**trials, "python": python_load})
        ratio = results[count]["cassette"]["rate"] / results[count]["nginx"]["rate"]
        report.at_least(f"Replay throughput to nginx's, {count:,} interactions", ratio, 0.8)

    small, large = results.values()
    size = os.path.getsize("c.json") / 2**20
    report.table(
        ["Replay server", "Requests a second, 10 interactions", "At 10,000", "Start to first answer", "Peak memory"],
        [[
            name, f"{small[name]['rate']:,.0f}", f"{large[name]['rate']:,.0f}",
            f"{large[name]['start'] * 1000:,.0f} ms", f"{large[name]['peak']:,.0f} MiB",
        ] for name in servers]
        + [[f"`json.load` of our {size:.0f} MiB file", "", "", f"{large['python']['start'] * 1000:,.0f} ms", ""]])
    ours = large["cassette"]
    report.at_most("Start to first answer to `json.load`", ours["start"] / large["python"]["start"], 0.25)
    fixtures.write_cassette("c.json", ((f"/items/{n}", fixtures.flat_item(n)) for n in range(10_000)))
    flat = plan.medians({"cassette": partial(start_on_flat_bodies, plan), "python": python_load})
    report.at_most("The same, on flat bodies of 20 strings", flat["cassette"]["start"] / flat["python"]["start"], 0.25)
    report.at_most("Peak memory to twice the file plus 40 MiB", ours["peak"] / (2 * size + 40), 1)
