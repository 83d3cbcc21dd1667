"""Each operation at one size and at ten times that size, in three directions."""
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import fixtures
from plan import Figures, Plan
from processes import Server, measure, nginx
from report import Report

SECRET_PREFIX: str = "tk_91aa77bc"


@dataclass(frozen=True)
class Size:
    interactions: int
    items_per_body: int = 1
    secrets: int = 1

    def body(self, number: int) -> str:
        secret = f'"access_token":"{SECRET_PREFIX}{number % self.secrets:06}",'
        rest = (fixtures.item(n) for n in range(1, self.items_per_body))
        return f"[{','.join([fixtures.item(number, secret), *rest])}]"

    @property
    def exchanges(self) -> fixtures.Exchanges:
        return ((f"/items/{n}", self.body(n)) for n in range(self.interactions))


DIRECTIONS: dict[str, tuple[Size, Size]] = {
    "10,000 to 100,000 interactions": (Size(10_000), Size(100_000)),
    "A body of 10 to 100 MB": (Size(1, 10_000), Size(1, 100_000)),
    "100 to 1,000 secrets, in 1,000 to 10,000 interactions": (Size(1000, 1, 100), Size(10_000, 1, 1000)),
}


class Operations:
    """The operations on one size. Each checks its own result."""

    def __init__(self, cassette: str, size: Size, origin: Server) -> None:
        self.cassette: str = cassette
        self.size: Size = size
        self.url: str = f"http://127.0.0.1:{origin.port}"
        shutil.rmtree("files", ignore_errors=True)
        fixtures.write_files("files", size.exchanges)
        fixtures.write_cassette("old.json", size.exchanges, self.url, headers={"Accept": "*/*"})
        fixtures.write_har("in.har", size.exchanges)
        Path("new.json").write_text(Path("old.json").read_text().replace('"price": 7.25', '"price": 9.75', 1))

    def load(self) -> Figures:
        expected = self.size.body(0)
        with Server([self.cassette, "replay", "old.json", "--port", "PORT"]) as server:
            server.check("/items/0", expected, host="localhost")
            return {"seconds": server.age, "peak": server.peak_mib}

    def record(self) -> Figures:
        client = ["curl", "-sSf", "-o", "/dev/null", f"{self.url}/items/[0-{self.size.interactions - 1}]"]
        return self.write("record", "out.json", "--", *client)

    def redact(self) -> Figures:
        return self.write("lint", "--fix", "out.json", starting_from="old.json")

    def diff(self) -> Figures:
        return self.report("diff", "old.json", "new.json")

    def refresh(self) -> Figures:
        shutil.copy("new.json", "out.json")
        return self.report("refresh", "out.json")

    def import_(self) -> Figures:
        return self.write("import", "in.har", "out.json")

    def write(self, *arguments: str, starting_from: str | None = None) -> Figures:
        Path("out.json").unlink(missing_ok=True)
        if starting_from:
            shutil.copy(starting_from, "out.json")
        seconds, peak, _ = measure([self.cassette, *arguments])
        text = Path("out.json").read_text()
        if SECRET_PREFIX in text or text.count(': "REDACTED_ACCESS_TOKEN') != self.size.interactions:
            raise SystemExit(f"cassette {arguments[0]} did not write every interaction, redacted")
        return {"seconds": seconds, "peak": peak}

    def report(self, *arguments: str) -> Figures:
        seconds, peak, output = measure([self.cassette, *arguments, "--format", "json"])
        if output.count('"field"') != 1 or '"response.body[0].offers[0].price"' not in output:
            raise SystemExit(f"cassette {arguments[0]} did not find the changed field:\n{output[:2000]}")
        return {"seconds": seconds, "peak": peak}

    @property
    def all(self) -> dict[str, Callable[[], Figures]]:
        return {
            "load": self.load, "record": self.record, "redact": self.redact, "diff": self.diff,
            "refresh": self.refresh, "import": self.import_,
        }


def run(plan: Plan, report: Report) -> None:
    with nginx("root files; etag off;") as origin:
        prepare = partial(Operations, plan.cassette, origin=origin)
        for direction, sizes in DIRECTIONS.items():
            small, large = (plan.medians(prepare(size).all) for size in sizes)
            growth = {name: {key: large[name][key] / small[name][key] for key in small[name]} for name in small}
            report.table(
                [direction, "Time", "Times", "Peak memory", "Times"],
                [[
                    name, f"{small[name]['seconds']:.2f} to {large[name]['seconds']:.2f} s",
                    f"{growth[name]['seconds']:.1f}", f"{small[name]['peak']:,.0f} to {large[name]['peak']:,.0f} MiB",
                    f"{growth[name]['peak']:.1f}",
                ] for name in small])
            worst = max(ratio for figures in growth.values() for ratio in figures.values())
            report.at_most(f"Worst growth: {direction[0].lower()}{direction[1:]}", worst, 12)
