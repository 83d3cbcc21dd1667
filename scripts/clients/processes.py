"""Starts the clients and the servers of the flows."""

import socket
import subprocess
import sys
import time
from pathlib import Path

HERE: Path = Path(__file__).resolve().parent


def call(flow: str, expression: str) -> list[str]:
    return [
        sys.executable,
        "-B",
        "-c",
        f"import os, sys; sys.path.insert(0, {str(HERE)!r}); import {flow} as flow; {expression}",
    ]


def wait_for(port: int, server: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    sys.exit("error: the server did not start")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
