"""Refreshes a flow that changes data, as a nightly job would, against a real server that has not changed.

A flow is a module with `server(port, folder)`, which gives the command of an empty server, and `client(url)`. Its
`SECRETS` are the variables that a user would set, and its `RULES` the flags that it is recorded with. `VARYING` matches
the lines of its cassette that differ in each run, such as a duration. If it polls, `WAITING` matches an answer
after which it asks again.
"""

import difflib
import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from processes import call, free_port, wait_for

FLOWS: list[str] = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
LEAST_CHECKED_SHARE: float = 0.95


class Night:
    def __init__(self, name: str, scratch: str) -> None:
        self.name = name
        self.flow = importlib.import_module(f"nightly.{name}")
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.port = free_port()
        self.recorded = self.folder / "recorded.json"

    def require(self, holds: bool, claim: str, output: str) -> None:
        if not holds:
            sys.exit(f"{output}\nerror: {self.name}: it is not true that {claim}")

    @contextmanager
    def empty_server(self) -> Iterator[None]:
        data = tempfile.mkdtemp(dir=self.folder)
        command = self.flow.server(self.port, data)
        server = subprocess.Popen(command, cwd=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_for(self.port, server)
            yield
        finally:
            server.kill()
            server.wait()

    def cassette(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        command = [os.environ["CASSETTE_BIN"], *map(str, arguments)]
        environment = {**os.environ, **self.flow.SECRETS}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def run_client(self, command: str, cassette: Path, *flags: str) -> None:
        client = call(f"nightly.{self.name}", "flow.client(os.environ['CASSETTE_URL'])")
        done = self.cassette(command, cassette, "--target", f"http://127.0.0.1:{self.port}", *flags, "--", *client)
        self.require(done.returncode == 0, f"{command} of {cassette.name} passes", done.stdout + done.stderr)

    def refresh(self, name: str, *flags: str) -> dict[str, Any]:
        """Refreshes a copy of the recording, and returns how much was checked."""
        copy = shutil.copy(self.recorded, self.folder / f"{name}.json")
        done = self.cassette("refresh", copy, "--format", "json", *flags)
        self.require(done.returncode in (0, 3), f"nothing is breaking ({name})", done.stdout + done.stderr)
        coverage: dict[str, Any] = json.loads(done.stdout)["coverage"]
        self.require(not coverage["variables"], f"it asks for no other secret ({name})", done.stdout)
        return {**coverage, "report": done.stdout}

    def changed_lines(self, other: Path) -> list[str]:
        """The lines that either file has and the other lacks, but for the polls of a job that had not ended."""
        lines = []
        for path in (self.recorded, other):
            cassette = json.loads(path.read_text())
            cassette["interactions"] = [each for each in cassette["interactions"] if not self.is_waiting(each)]
            lines.append(json.dumps(cassette, indent=1).splitlines())
        return [line for line in difflib.unified_diff(lines[0], lines[1], n=0) if re.match(r"[-+] ", line)]

    def is_waiting(self, interaction: object) -> bool:
        return hasattr(self.flow, "WAITING") and bool(re.search(self.flow.WAITING, json.dumps(interaction)))

    def check(self) -> str:
        again = self.folder / "again.json"
        with self.empty_server():
            self.run_client("record", self.recorded, *self.flow.RULES)
            secrets_on_used = self.refresh("secrets-on-used")
            flags = shlex.split(" ".join(secrets_on_used["writes"] + secrets_on_used["hosts"]))
            flags_on_used = self.refresh("flags-on-used", *flags)
        with self.empty_server():
            secrets_on_empty = self.refresh("secrets-on-empty")
            flags_on_empty = self.refresh("flags-on-empty", *flags)
        with self.empty_server():
            self.run_client("record", Path(shutil.copy(self.recorded, again)))

        total = flags_on_empty["of"]
        is_covered = flags_on_empty["checked"] >= LEAST_CHECKED_SHARE * total
        self.require(is_covered, "the flags that it suggests check nearly all", flags_on_empty["report"])
        recording = self.recorded.read_text()
        refreshed = [self.folder / f"secrets-on-{server}.json" for server in ("used", "empty")]
        for cassette in [self.recorded] + [path for path in refreshed + [again] if path.read_text() != recording]:
            self.run_client("replay", cassette)

        changed = self.changed_lines(again)
        unexplained = [line for line in changed if not re.search(self.flow.VARYING, line)]
        self.require(not unexplained, "recording again changes no other line", "\n".join(unexplained))
        difference = self.cassette("diff", self.recorded, again, "--fail-on", "additive")
        self.require(difference.returncode == 0, "diff finds only new values", difference.stdout)
        return (
            f"{self.name}: of {total} interactions, secrets alone check {secrets_on_used['checked']} on a used server "
            f"and {secrets_on_empty['checked']} on an empty one, and the suggested flags {flags_on_used['checked']} "
            f"and {flags_on_empty['checked']}; recording again changes {len(changed) // 2} lines, of values that vary"
        )
