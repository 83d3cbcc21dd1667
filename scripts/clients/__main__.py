"""Runs each flow: record against its server, stop the server, replay, and replay a wrong client, which must fail.

A flow is a module with `VARIANTS`, `serve(port, variant)` and `client(url, variant, is_wrong)`. If it has a
`SECRET`, the cassette must not hold it. A server over TLS finds its files in `FLOW_CERTIFICATE` and `FLOW_KEY`.

The flows in `nightly` change data on real servers, and are refreshed.
"""

import base64
import importlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nightly
from processes import HERE, call, free_port, wait_for

FLOWS: list[str] = sorted(path.stem for path in HERE.glob("[a-z]*.py") if path.stem != "processes")


def content(cassette: str) -> bytes:
    """The file, and all that it holds in base64."""
    text = Path(cassette).read_bytes()
    return text + b"".join(map(base64.b64decode, re.findall(rb'"base64": "([^"]*)"', text)))


def make_certificate(folder: str) -> None:
    os.environ.update(FLOW_CERTIFICATE=f"{folder}/server.pem", FLOW_KEY=f"{folder}/server-key.pem")
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=flow"
    request += " -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", os.environ["FLOW_CERTIFICATE"], "-keyout", os.environ["FLOW_KEY"]]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)


def check(flow: str, variant: str, folder: str) -> None:
    port = free_port()
    cassette = f"{folder}/{flow}-{variant}.json"

    def run(command: str, is_wrong: bool = False) -> "subprocess.CompletedProcess[str]":
        client = call(flow, f"flow.client('http://127.0.0.1:{port}', {variant!r}, {is_wrong})")
        program = [os.environ["CASSETTE_BIN"], command, cassette, "--cacert", os.environ["FLOW_CERTIFICATE"]]
        return subprocess.run([*program, "--", *client], capture_output=True, text=True, timeout=300)

    server = subprocess.Popen(
        call(flow, f"flow.serve({port}, {variant!r})"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        wait_for(port, server)
        recorded = run("record")
    finally:
        server.kill()
        server.wait()
    for step, done in [("recording", recorded), ("replay", run("replay"))]:
        if done.returncode != 0:
            sys.exit(f"{done.stdout}{done.stderr}error: {flow} ({variant}) failed in {step}")
    secret = getattr(importlib.import_module(flow), "SECRET", None)
    if secret and (secret.encode() in content(cassette) or b"REDACTED_" not in content(cassette)):
        sys.exit(f"error: the token of {flow} ({variant}) is not redacted")
    wrong = run("replay", is_wrong=True)
    if wrong.returncode == 0 or "No recording answers" not in wrong.stderr:
        sys.exit(f"{wrong.stderr}error: the wrong client of {flow} ({variant}) had no miss")
    print(f"{flow} ({variant}): records, replays, and a wrong client fails")


with tempfile.TemporaryDirectory() as scratch:
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[variable]
    os.environ["CASSETTE_HOME"] = scratch
    make_certificate(scratch)
    names = sys.argv[1:] or FLOWS + nightly.FLOWS
    for name in names:
        if name not in nightly.FLOWS:
            for each in importlib.import_module(name).VARIANTS:
                check(name, each, scratch)
    # These mostly wait for their servers, so two run at once.
    nights = [nightly.Night(name, scratch) for name in names if name in nightly.FLOWS]
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(nightly.Night.check, nights):
            print(result)
