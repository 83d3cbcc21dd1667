"""Python's `websockets` over ws and wss, with JSON-RPC, fragments, pings, a subprotocol and a close code."""

import contextlib
import json
import os
import random
import ssl
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync import client as clients, server as servers

VARIANTS: list[str] = ["ws", "wss"]
SECRET: str = "tk_77c0de5a1b2f4e96"
PROTOCOLS: Any = ["sums.v1"]


def converse(socket: Any) -> None:
    socket.send(json.dumps({"type": "welcome"}))
    socket.send(json.dumps({"type": "ready", "echo": json.loads(socket.recv())["token"]}))
    socket.ping().wait(30)
    for message in socket:
        if isinstance(message, bytes):
            socket.send([message[::-1], b"\0"])
        elif message == "bye":
            socket.close(4001, "see you")
        else:
            call = json.loads(message)
            socket.send(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": sum(call["params"])}))


def serve(port: int, variant: str) -> None:
    context = None
    if variant == "wss":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(os.environ["FLOW_CERTIFICATE"], os.environ["FLOW_KEY"])
    servers.serve(converse, "127.0.0.1", port, ssl=context, subprotocols=PROTOCOLS).serve_forever()


def client(url: str, variant: str, is_wrong: bool) -> None:
    with clients.connect(url.replace("http", variant) + "/sums", subprotocols=PROTOCOLS) as socket:
        assert socket.subprotocol == "sums.v1"
        assert json.loads(socket.recv(30)) == {"type": "welcome"}
        socket.send(json.dumps({"type": "login", "token": SECRET}))
        assert json.loads(socket.recv(30))["type"] == "ready"
        assert socket.ping().wait(30)
        for first in [1, 20]:
            number = random.randrange(1_000_000)
            call = {"jsonrpc": "2.0", "id": number, "method": "add", "params": [first, 3 if is_wrong else 2]}
            socket.send(json.dumps(call))
            assert json.loads(socket.recv(30)) == {"jsonrpc": "2.0", "id": number, "result": first + 2}
        socket.send([b"\1\2" * 40_000, b"\xff"])
        assert socket.recv(30) == b"\xff" + b"\2\1" * 40_000 + b"\0"
        socket.send("bye")
        with contextlib.suppress(ConnectionClosed):
            socket.recv(30)
        assert (socket.close_code, socket.close_reason) == (4001, "see you")
