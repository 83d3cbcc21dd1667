"""Recording through a proxy: the latency that it adds, and its throughput on URLs that are all different."""
import json
from functools import partial
from pathlib import Path
from typing import Callable

import fixtures
from plan import Figures, Plan
from processes import LOAD_SECONDS, Server, hoverfly, mitmproxy, nginx
from report import Report

# More than any run can ask for, so that no URL comes twice.
DISTINCT: int = 10**9
TOKEN: str = "tk_91aa77bc02d4"


def body(number: int | str) -> str:
    return fixtures.item(number, f'"access_token":"{TOKEN}",')


def relay(start: Callable[[], Server], origin: Server, is_proxy: bool) -> Figures:
    host = f"127.0.0.1:{origin.port}"
    prefix = f"http://{host}" if is_proxy else ""
    figures: Figures = {}
    for connections in [1, 32]:
        Path("c.json").unlink(missing_ok=True)
        with start() as server:
            rate, latency = server.load(connections, DISTINCT, prefix, host)
            server.check(f"{prefix}/items/7", body(7), host)
        figures |= {"latency": latency} if connections == 1 else {"rate": rate, "stop": server.seconds_to_stop}
        if server.name == "cassette":
            check_cassette(rate)
    return figures | {"rate to exit": figures["rate"] * LOAD_SECONDS / (LOAD_SECONDS + figures["stop"])}


def check_cassette(rate: float) -> None:
    """Every answer of the load is in the file, and the token is not."""
    answers = {
        entry["request"]["url"].rpartition("/")[2]: entry["response"]["json"]
        for entry in json.loads(Path("c.json").read_text())["interactions"]}
    if len(answers) < rate * LOAD_SECONDS or any(
            answer != json.loads(body(number).replace(TOKEN, "REDACTED_ACCESS_TOKEN"))
            for number, answer in answers.items()):
        raise SystemExit("the recording is not whole and redacted")


def run(plan: Plan, report: Report) -> None:
    answer = f"location ~ ^/items/(?<number>\\d+)$ {{ return 200 '{body('${number}')}'; }}"
    with nginx(answer) as origin:
        url = f"http://127.0.0.1:{origin.port}"
        proxies: dict[str, Callable[[], Server]] = {
            "cassette": lambda: Server([plan.cassette, "record", "c.json", "--port", "PORT"]),
            "mitmproxy": lambda: mitmproxy(plan.mitmdump, "-w", "flows"),
        }
        if plan.hoverfly:
            proxies["Hoverfly"] = partial(hoverfly, plan.hoverfly, "-capture")
        reverse = partial(
            nginx, 'location / { proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection ""; }',
            f"upstream origin {{ server {url.removeprefix('http://')}; keepalive 64; keepalive_requests 100000000; }}")
        trials = {name: partial(relay, start, origin, True) for name, start in proxies.items()}
        trials["nginx, which records nothing"] = partial(relay, reverse, origin, False)
        results = plan.medians({**trials, "direct": lambda: {"latency": origin.load(1, DISTINCT)[1]}})

    added = {name: results[name]["latency"] - results["direct"]["latency"] for name in trials}
    if min(added.values()) <= 0:
        raise SystemExit(f"a proxy seems to add no latency, so the machine is too noisy: {added}")
    report.table(
        ["Recording proxy", "Added latency, 1 connection", "Requests a second, 32 connections", "With the exit"],
        [[
            name, f"{added[name]:,.0f} µs", f"{results[name]['rate']:,.0f}", f"{results[name]['rate to exit']:,.0f}",
        ] for name in trials])
    yardstick = list(trials)[-1]
    report.at_most("Latency added by recording to nginx's", added["cassette"] / added[yardstick], 3.5)
    measures = [
        ("Recording throughput to nginx's", "rate", 0.2), ("The same, with the final save", "rate to exit", 0.25)]
    for measure, figure, target in measures:
        report.at_least(measure, results["cassette"][figure] / results[yardstick][figure], target)
