"""Runs the chosen benchmarks in a scratch folder. scripts/bench builds the programs, and passes their paths."""
import argparse
import os
import platform
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

import cassette_growth
import first_build
import http2
import in_process
import memory
import recording
import replay
import request_growth
import scaling
import shapes
from plan import Plan
from report import Report

SUITES: dict[str, Callable[[Plan, Report], None]] = {
    "replay": replay.run, "http2": http2.run, "recording": recording.run, "in-process": in_process.run,
    "scaling": scaling.run, "shapes": shapes.run, "requests": request_growth.run,
    "cassettes": cassette_growth.run, "memory": memory.run, "build": first_build.run,
}

parser = argparse.ArgumentParser(prog="scripts/bench")
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"some of {', '.join(SUITES)}; all by default")
parser.add_argument("--rounds", type=int, default=5, help="how many runs each median is taken from")
parser.add_argument("--hoverfly", type=os.path.abspath, metavar="BINARY", help="measure this Hoverfly too")
for name in ["--cassette", "--release", "--debug", "--mitmdump"]:
    parser.add_argument(name, type=Path, help=argparse.SUPPRESS)
options = parser.parse_args()
if options.rounds < 1 or not set(options.suites) <= SUITES.keys():
    parser.error(f"the suites are {', '.join(SUITES)}, and --rounds is 1 or more")
if not options.cassette:
    print("ready")
    sys.exit()

cores = sorted(os.sched_getaffinity(0))[:2]
os.sched_setaffinity(0, cores)
for variable in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("CASSETTE_")]:
    del os.environ[variable]
print(f"{platform.system()} on {platform.machine()}, {len(cores)} cores, medians of {options.rounds} runs")
versions = [["nginx", "-v"], [options.mitmdump, "--version"], ["curl-config", "--version"], [sys.executable, "-V"]]
for command in versions:
    print(subprocess.check_output(command, stderr=subprocess.STDOUT, text=True).splitlines()[0])
if options.hoverfly:
    print("Hoverfly", subprocess.check_output([options.hoverfly, "-version"], text=True).strip())
# nginx's cache holds a descriptor for each of its 10,000 files.
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

plan = Plan(str(options.cassette), options.release, options.debug, options.mitmdump, options.hoverfly, options.rounds)
report = Report()
for suite in options.suites or SUITES:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CASSETTE_HOME"] = f"{folder}/home"
        SUITES[suite](plan, report)
sys.exit(0 if report.print_targets() else 1)
