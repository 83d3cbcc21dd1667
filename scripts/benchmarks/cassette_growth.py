"""Grows each dimension of a cassette in turn, and measures a replay that uses all of it."""
import http.client
import json
import socket
import time
import uuid
from pathlib import Path
from typing import Any

from plan import Plan
from report import Report
from sessions import Request, Sessions, Shape, api, as_json, post, report_growth, token

HANDSHAKE: bytes = (
    b"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")


def write(interactions: list[dict[str, Any]], **more: Any) -> None:
    Path("work/c.json").write_text(json.dumps({"cassette": 3, **more, "interactions": interactions}))


def read(url: str, answer: Any) -> dict[str, Any]:
    return {"request": {"method": "GET", "url": url}, "response": {"status": 200, "json": answer}}


def conversation(rooms: list[int]) -> dict[str, Any]:
    return {
        "request": {"method": "GET", "url": "https://api.example.com/ws", "headers": ["Sec-WebSocket-Version: 13"]},
        "response": {"status": 101},
        "messages": [{"from": side, "json": {"room": room}} for room in rooms for side in ["client", "server"]]}


def converse(port: int, rooms: list[int]) -> None:
    """Sends short text frames with a mask of zeros, each of which must come back."""
    with socket.create_connection(("127.0.0.1", port), timeout=120) as client, client.makefile("rb") as stream:
        client.sendall(HANDSHAKE)
        while stream.readline().strip():
            pass
        for room in rooms:
            text = b'{"room":%d}' % room
            client.sendall(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)
            if stream.read(2 + len(text))[2:] != text:
                raise SystemExit(f"cassette gave a wrong answer in room {room}")


class CassetteGrowth(Sessions):
    def bodies(self, count: int) -> float:
        calls = [post({"page": n}) for n in range(count)]
        return self.record(calls) + self.replay(calls[::-1])

    def header_values(self, count: int) -> float:
        calls = [Request("/me", {"X-Tenant": f"shop{n}"}) for n in range(count)]
        return self.record(calls, lambda sent: as_json([sent.headers["X-Tenant"]])) + self.replay(calls[::-1])

    def writes_and_reads(self, count: int) -> float:
        calls = [call for n in range(count) for call in [post({"n": n}), Request("/rows")]]
        return self.record(calls, lambda _: as_json({"version": time.perf_counter()})) + self.replay(calls)

    def clock_values(self, count: int) -> float:
        def calls() -> list[Request]:
            return [Request(f"/events?page={n}&until={int(time.time())}") for n in range(count)]
        return self.record(calls()) + self.replay(calls())

    def times_on_one_url(self, count: int) -> float:
        def calls() -> list[Request]:
            now = int(time.time() * 1000)
            return [post({"at": now - count + n}) for n in range(count)]
        return self.record(calls()) + self.replay(calls())

    def made_up_ids(self, count: int) -> float:
        def calls() -> list[Request]:
            ids = [uuid.uuid4() for _ in range(count)]
            return [post({"n": n, "id": str(made)}) for n, made in enumerate(ids)] + [Request(f"/r/{i}") for i in ids]
        return self.record(calls(), lambda _: as_json({}), "--ignore", "request.body.id ~ uuid") + self.replay(calls())

    def logins(self, count: int) -> float:
        def client(users: list[int], port: int) -> None:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
            for user in users:
                login = post({"user": f"u{user}", "password": token("password", user)}, "/login")
                connection.request("POST", login.target, login.body, login.headers)
                issued = json.load(connection.getresponse())["access_token"]
                connection.request("GET", "/me", headers={"Authorization": f"Bearer {issued}"})
                if json.load(connection.getresponse()) != {"user": user}:
                    raise SystemExit(f"cassette gave a wrong answer to user {user}")

        users = {token("token", user): user for user in range(count)}

        def answer(sent: Request) -> Any:
            if sent.body:
                return as_json({"access_token": token("token", int(json.loads(sent.body)["user"][1:]))})
            return as_json({"user": users[sent.headers["Authorization"].split()[1]]})

        calls = [
            call for issued, user in users.items() for call in [
                post({"user": f"u{user}", "password": token("password", user)}, "/login"),
                Request("/me", {"Authorization": f"Bearer {issued}"})]]
        return self.record(calls, answer) + self.serve(
            ["replay", "work/c.json"], lambda port: client(list(range(count))[::-1], port))

    def hidden_paths(self, count: int) -> float:
        write([read(f"{self.url}/hooks/REDACTED_KEY/{n}", n) for n in range(count)])
        return self.replay([Request(f"/hooks/key/{n}") for n in range(count)])

    def origins(self, count: int) -> float:
        write([read(f"https://h{n}.example.com/items/{n}", {"in": f"https://h{n}.example.com/"}) for n in range(count)])
        return self.session(["replay", "work/c.json"], [Request(f"/items/{n}") for n in range(count)], target=False)

    def rules(self, count: int) -> float:
        """Learning writes a rule for each route."""
        rules = {"ignore": [f"GET /items/{n} request.query.t" for n in range(count)]}
        write([read(f"{self.url}/items/{n}?t=1", n) for n in range(200)], rules=rules)
        return self.replay([Request(f"/items/{n}?t={1 + (n < count)}") for n in range(200)])

    def conversations(self, count: int) -> float:
        def client(port: int) -> None:
            for room in range(count)[::-1]:
                converse(port, [room])
        write([conversation([room]) for room in range(count)])
        return self.serve(["replay", "work/c.json"], client)

    def messages(self, count: int) -> float:
        rooms = list(range(count))
        write([conversation(rooms)])
        return self.serve(["replay", "work/c.json"], lambda port: converse(port, rooms))

    @property
    def all(self) -> dict[str, Shape]:
        return {
            "Bodies for one URL, in another order": (self.bodies, 300),
            "Header values for one URL, in another order": (self.header_values, 300),
            "Writes and reads of one URL": (self.writes_and_reads, 200),
            "Requests with a clock value": (self.clock_values, 300),
            "Requests that differ only in a clock value": (self.times_on_one_url, 300),
            "Ids that the client makes up": (self.made_up_ids, 200),
            "Logins, in another order": (self.logins, 100),
            "Paths with a secret": (self.hidden_paths, 300),
            "Origins behind one base URL": (self.origins, 100),
            "Rules": (self.rules, 50),
            "WebSockets, in another order": (self.conversations, 50),
            "Messages of a WebSocket": (self.messages, 500),
        }


def run(plan: Plan, report: Report) -> None:
    with api() as url:
        report_growth("dimension of a cassette", CassetteGrowth(plan.cassette, url).all, plan, report)
