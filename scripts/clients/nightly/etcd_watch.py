"""etcd with etcdctl, over gRPC. A watch stays open while later writes give it its events."""

import os
import subprocess

SECRETS: dict[str, str] = {}
RULES: list[str] = []
VARYING: str = r"$^"


def server(port: int, folder: str) -> list[str]:
    url = f"http://127.0.0.1:{port}"
    # A cluster of one has no peers, so their socket is a file in the server's folder.
    peer = "unix://127.0.0.1:1"
    return [
        os.environ["FLOW_ETCD"] + "/bin/etcd",
        *["--listen-client-urls", url, "--advertise-client-urls", url],
        *["--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", f"default={peer}"],
        *["--heartbeat-interval", "10", "--election-timeout", "100"],
    ]


def client(url: str) -> None:
    program = [os.environ["FLOW_ETCD"] + "/bin/etcdctl", "--endpoints", url, "--command-timeout", "60s"]

    def etcdctl(*arguments: str) -> list[str]:
        return subprocess.run([*program, *arguments], check=True, capture_output=True, text=True).stdout.split()

    assert etcdctl("put", "/app/colour", "blue") == ["OK"]
    assert etcdctl("get", "/app/colour") == ["/app/colour", "blue"]
    # It starts with the event of the first write, which shows that it is listening.
    watch = subprocess.Popen([*program, "watch", "--prefix", "/app/", "--rev", "1"], stdout=subprocess.PIPE, text=True)

    def next_event() -> list[str]:
        assert watch.stdout is not None
        return [watch.stdout.readline().strip() for _ in range(3)]

    try:
        assert next_event() == ["PUT", "/app/colour", "blue"]
        assert etcdctl("put", "/app/size", "large") == ["OK"]
        assert next_event() == ["PUT", "/app/size", "large"]
        assert etcdctl("del", "/app/colour") == ["1"]
        assert next_event() == ["DELETE", "/app/colour", ""]
    finally:
        watch.kill()
        watch.wait()
    assert etcdctl("get", "--prefix", "/app/") == ["/app/size", "large"]
