"""This build beside the first release: a large refresh, and a user's first debug build."""

import os
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

from plan import Figures, Plan
from processes import nginx
from report import Report
from scaling import Operations, Size

FIRST_RELEASE: str = "fd82ce9"
REPOSITORY: Path = Path(__file__).resolve().parents[2]


def first_release() -> Path:
    """Unpacks the release's sources and installs its command, once."""
    folder = REPOSITORY / ".build" / FIRST_RELEASE
    if not (folder / "bin" / "cassette").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", FIRST_RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        subprocess.run([folder / "scripts" / "install", folder], check=True, capture_output=True)
    return folder


def first_build(package: Path) -> Figures:
    shutil.rmtree("build", ignore_errors=True)
    start = time.perf_counter()
    for target in ["CassetteTesting", "CassetteXCTest"]:
        paths = ["--package-path", str(package), "--scratch-path", os.path.abspath("build")]
        subprocess.run(["swift", "build", *paths, "--target", target], check=True, capture_output=True)
    return {"seconds": time.perf_counter() - start}


def run(plan: Plan, report: Report) -> None:
    old = first_release()
    with nginx("root files; etag off;") as origin:
        operations = Operations(plan.cassette, Size(100_000), origin)

        def refresh(cassette: str) -> Figures:
            operations.cassette = cassette
            return operations.refresh()

        refreshes = plan.medians(
            {"now": partial(refresh, plan.cassette), "old": partial(refresh, f"{old}/bin/cassette")}
        )
    builds = plan.medians({"now": partial(first_build, REPOSITORY), "old": partial(first_build, old)})
    size = os.path.getsize("new.json") / 2**20
    report.table(
        ["Version", f"Refresh of 100,000 interactions, {size:.0f} MiB", "Its peak memory", "First debug build"],
        [
            [
                name,
                f"{refreshes[key]['seconds']:.1f} s",
                f"{refreshes[key]['peak']:,.0f} MiB",
                f"{builds[key]['seconds']:.0f} s",
            ]
            for name, key in [("This one", "now"), (FIRST_RELEASE, "old")]
        ],
    )
    report.at_most(
        f"Refresh time to {FIRST_RELEASE}'s", refreshes["now"]["seconds"] / refreshes["old"]["seconds"], 0.33
    )
    report.at_most("Refresh peak memory to the file's size", refreshes["now"]["peak"] / size, 3)
    report.at_most(f"First debug build to {FIRST_RELEASE}'s", builds["now"]["seconds"] / builds["old"]["seconds"], 1.4)
