"""Reads the examples out of a page of the manual, and runs them. The checks of the manual share this."""
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

ROOT: Path = Path(__file__).resolve().parents[2]
# Git in the examples has a name to commit with, and none of the user's settings.
GIT: dict[str, str] = {
    "GIT_CONFIG_GLOBAL": os.devnull, "GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com"}


@dataclass
class Block:
    """One fenced block of a page."""
    place: str
    language: str
    text: str
    # The file that the words before the block name, if they end in `PATH`: as in "Save this as `Package.swift`:".
    path: str | None

    def commands(self) -> list[tuple[str, str]]:
        """Each command of a console block, with the output that is shown below it."""
        return re.findall(r"(?m)^\$ (.*\n(?: +\|.*\n)*)((?:(?!\$ ).*\n)*)", self.text)


@dataclass
class Step:
    """Shell commands. They must succeed, unless `shown` gives the output that they must print."""
    place: str
    script: str
    shown: str = ""


def blocks(page: Path, replacing: dict[str, str] | None = None) -> list[Block]:
    text = page.read_text()
    for old, new in (replacing or {}).items():
        text = text.replace(old, new)
    found = []
    for match in re.finditer(r"(?ms)^```(\w+)\n(.*?)^```", text):
        before = text[:match.start()]
        named = re.search(r"`([\w./-]+\.\w+)`:\n\n\Z", before)
        line = before.count("\n") + 1
        found.append(Block(f"{page.name}:{line}", match[1], match[2], named[1] if named else None))
    return found


def steps(block: Block) -> list[Step]:
    if block.language == "console":
        return [Step(block.place, command, shown) for command, shown in block.commands()]
    return [Step(block.place, block.text)] if block.language == "sh" else []


def pattern(shown: str) -> str:
    """A regular expression for shown output. A line of only `…` skips lines, and `…` in a line skips part of it."""
    pieces = re.split(r"(?m)^…\n", shown)
    return r"(?:.*\n)*?".join(".*".join(map(re.escape, piece.split("…"))) for piece in pieces)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def follow(plan: Iterable[Step], folder: Path) -> None:
    """Runs the steps in one shell, as a reader would, and exits at the first that does not go as the page says."""
    plan = list(plan)
    with tempfile.TemporaryDirectory() as outputs:
        script = "".join(
            f"{'set +e' if step.shown else 'set -e'}\n{{\n{step.script}\n}} >{outputs}/{number} 2>&1\n"
            for number, step in enumerate(plan))
        # The shell leads a process group, so that the servers that it leaves running can be ended with it.
        shell = subprocess.Popen(["bash", "-c", script], cwd=folder, stdin=subprocess.DEVNULL, process_group=0)
        try:
            os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)
        finally:
            os.killpg(shell.pid, signal.SIGTERM)
        status = shell.wait()
        for number, step in enumerate(plan):
            printed = Path(outputs, str(number)).read_text()
            has_failed = status != 0 and not step.shown and not Path(outputs, str(number + 1)).exists()
            if has_failed or not shows(step.shown, printed):
                sys.exit(f"$ {step.script}\n{printed}error: {step.place}: this failed, or did not print:\n{step.shown}")


def shows(shown: str, printed: str) -> bool:
    """Whether each shown line was printed, in this order. Other lines may come between them."""
    position = 0
    for line in shown.splitlines():
        found = re.compile(f"(?m)^{pattern(line)}$").search(printed, position)
        if found is None:
            return False
        position = found.end() if line != "…" else position
    return True
