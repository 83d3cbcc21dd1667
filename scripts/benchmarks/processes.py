"""Starts, measures and stops the programs of a benchmark. Every port is on loopback."""
import http.client
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

from fixtures import HOST, REQUEST_HEADERS

LOAD_SECONDS: int = 3


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def measure(command: list[str]) -> tuple[float, float, str]:
    """Runs a command to its end. Returns its seconds, its peak MiB, and all that it printed."""
    start = time.perf_counter()
    # GNU time is the parent, since a child of this process would start out with this process's peak.
    done = subprocess.run(["time", "-q", "-f", "%M", "-o", "peak", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return seconds, int(Path("peak").read_text()) / 1024, done.stdout + done.stderr


class Server:
    """A server process, from its start to the end of a `with`. `PORT` in the command is its port."""

    def __init__(self, command: list[str], port: int | None = None, status: int = 0) -> None:
        self.status: int = status
        self.port: int = port or free_port()
        self.name: str = Path(command[0]).name
        self.seconds_to_stop: float = 0
        self.final_peak_mib: float = 0
        self.started: float = time.perf_counter()
        with open(f"{self.port}.log", "w") as log:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                [str(self.port) if word == "PORT" else word for word in command], stdout=log, stderr=log)
        self.connection: http.client.HTTPConnection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def __enter__(self) -> "Server":
        while True:
            try:
                self.connection.connect()
                return self
            except ConnectionRefusedError:
                if self.process.poll() is not None or self.age > 300:
                    self.process.kill()
                    raise SystemExit(f"{self.name} did not start:\n{self.log}")
                time.sleep(0.0005)

    def __exit__(self, *_: object) -> None:
        self.connection.close()
        self.final_peak_mib = self.peak_mib
        start = time.perf_counter()
        self.process.send_signal(signal.SIGINT)
        # The peak can be read only while the process lives, and a recording reaches it when it saves.
        while self.process.poll() is None and time.perf_counter() - start < 300:
            self.final_peak_mib = max(self.final_peak_mib, self.peak_mib)
            time.sleep(0.002)
        self.process.kill()
        status = self.process.wait()
        self.seconds_to_stop = time.perf_counter() - start
        if self.name == "cassette" and status != self.status:
            raise SystemExit(f"cassette exited with {status}:\n{self.log[-2000:]}")

    @property
    def age(self) -> float:
        return time.perf_counter() - self.started

    @property
    def log(self) -> str:
        return Path(f"{self.port}.log").read_text()

    @property
    def peak_mib(self) -> float:
        """It is 0 once the process has ended."""
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        return int(found[1]) / 1024 if found else 0

    def check(self, target: str, expected: str, host: str = HOST) -> None:
        self.connection.request("GET", target, headers={"Host": host, **REQUEST_HEADERS})
        response = self.connection.getresponse()
        body = response.read().decode()
        if (response.status, body) != (200, expected):
            raise SystemExit(f"{self.name} gave a wrong answer to {target}: {response.status} {body[:300]}")

    def load(self, connections: int, count: int, prefix: str = "", host: str = HOST) -> tuple[float, float]:
        """Asks with wrk for the items below `count` in turn. Returns requests a second, and the median µs."""
        lines = "".join(f"{name}: {value}\\r\\n" for name, value in REQUEST_HEADERS.items())
        Path("load.lua").write_text(f"""
            local n = -1
            function request()
                n = (n + 1) % {count}
                return "GET {prefix}/items/" .. n .. " HTTP/1.1\\r\\nHost: {host}\\r\\n{lines}\\r\\n"
            end
            function done(summary, latency)
                local e = summary.errors
                print(summary.requests / summary.duration * 1e6, latency:percentile(50),
                    e.connect + e.read + e.write + e.status + e.timeout)
            end""")
        flags = ["-t1", f"-c{connections}", f"-d{LOAD_SECONDS}s", "--timeout", "60s", "-s", "load.lua"]
        output = subprocess.check_output(["wrk", *flags, f"http://127.0.0.1:{self.port}"], text=True)
        rate, latency, errors = map(float, output.splitlines()[-1].split())
        if errors:
            raise SystemExit(f"{self.name} failed under load:\n{output}")
        return rate, latency


def nginx(server: str, upstream: str = "", protocol: str = "") -> Server:
    """One process with no access log. `server` is the inside of its server block."""
    port = free_port()
    scratch = " ".join(f"{kind}_temp_path temp;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    Path(f"{port}.conf").write_text(f"""
        daemon off; master_process off; pid {port}.pid;
        events {{ worker_connections 1024; }}
        http {{
            {scratch} access_log off; keepalive_requests 100000000; default_type application/json; {upstream}
            server {{ listen 127.0.0.1:{port} {protocol}; {server} }}
        }}""")
    return Server(["nginx", "-p", os.getcwd(), "-c", f"{port}.conf", "-e", "stderr"], port)


def mitmproxy(program: Path, *flags: str) -> Server:
    return Server([str(program), "-q", "--listen-host", "127.0.0.1", "-p", "PORT", "--set", "confdir=mitm", *flags])


def hoverfly(program: str, *flags: str) -> Server:
    """With the flags that make it fastest."""
    tuning = ["-no-import-check", "-cache-size", "20000", "-journal-size", "0", "-log-level", "error"]
    return Server([program, "-pp", "PORT", "-ap", str(free_port()), *tuning, *flags])
