"""Replay inside a test, by Tests/InProcessBenchmark, in release and debug builds."""
import os
import subprocess
from functools import partial
from pathlib import Path

import fixtures
from plan import Figures, Plan
from report import Report

COUNTS: list[int] = [10, 10_000]


def trial(products: Path, mode: str, count: int) -> Figures:
    """Each in a process of its own, so that none finds another's caches."""
    command = [f"{products}/InProcessBenchmark", mode, f"{count}.json", str(count), fixtures.item("NUMBER")]
    return {"seconds": float(subprocess.check_output(command))}


def cost_of_watching(plan: Plan, report: Report) -> None:
    """Whole tests on a cassette that has their model, with the decoder watched and not."""
    count = COUNTS[0]
    trial(plan.debug, "learn", count)
    rows = []
    for build, products in [("release", plan.release), ("debug", plan.debug)]:
        medians = plan.medians({mode: partial(trial, products, mode, count) for mode in ["unwatched", "watched"]})
        rows.append((build, medians["unwatched"]["seconds"], medians["watched"]["seconds"]))
    report.table(
        ["A test that replays and decodes", "Not watched", "Watched"],
        [[f"{build.capitalize()} build", f"{plain * 1e6:,.0f} µs", f"{watched * 1e6:,.0f} µs"]
         for build, plain, watched in rows])
    for build, plain, watched in rows:
        report.at_most(f"A test with the decoder watched to one without, {build}", watched / plain, 1.1)


def run(plan: Plan, report: Report) -> None:
    for count in COUNTS:
        fixtures.write_cassette(f"{count}.json", fixtures.items(count))
    size = os.path.getsize(f"{COUNTS[-1]}.json") / 2**20
    trials = {
        "A request to a bare URLProtocol with a canned reply": ("bare", 10),
        **{f"A replayed request, {count:,} interactions": ("replay", count) for count in COUNTS},
        f"A typed `JSONDecoder` decode of the {size:.0f} MiB cassette": ("decode", COUNTS[-1]),
        "Opening that cassette, to the first answer": ("open", COUNTS[-1]),
    }
    release, debug = (
        [figures["seconds"] for figures in plan.medians(
            {name: partial(trial, products, *arguments) for name, arguments in trials.items()}).values()]
        for products in [plan.release, plan.debug])

    def shown(seconds: float) -> str:
        return f"{seconds * 1e6:,.0f} µs" if seconds < 0.005 else f"{seconds * 1000:,.0f} ms"

    report.table(
        ["In a test", "Release build", "Debug build"],
        [[name, shown(fast), shown(slow)] for name, fast, slow in zip(trials, release, debug)])
    for build, seconds, target in [("release", release, 1.5), ("debug", debug, 2)]:
        for place, count in enumerate(COUNTS, 1):
            measure = f"A replayed request to a bare one, {build}, {count:,} interactions"
            report.at_most(measure, seconds[place] / seconds[0], target)
    report.at_most("Opening a cassette to decoding it, debug", debug[4] / debug[3], 1)
    cost_of_watching(plan, report)
