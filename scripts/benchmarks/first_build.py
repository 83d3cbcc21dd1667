"""A user's first debug build of the test libraries."""
import os
import shutil
import subprocess
import time
from pathlib import Path

from plan import Figures, Plan
from report import Report

REPOSITORY: Path = Path(__file__).resolve().parents[2]


def first_build() -> Figures:
    shutil.rmtree("build", ignore_errors=True)
    start = time.perf_counter()
    for target in ["CassetteTesting", "CassetteXCTest"]:
        paths = ["--package-path", str(REPOSITORY), "--scratch-path", os.path.abspath("build")]
        subprocess.run(["swift", "build", *paths, "--target", target], check=True, capture_output=True)
    return {"seconds": time.perf_counter() - start}


def run(plan: Plan, report: Report) -> None:
    seconds = plan.medians({"build": first_build})["build"]["seconds"]
    report.table(["Build", "Time"], [["The test libraries, for debugging, from nothing", f"{seconds:.0f} s"]])
