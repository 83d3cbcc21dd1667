"""Grows each dimension of one request in turn, and measures recording, replay and a miss."""
import json
import time
import uuid
from functools import partial
from typing import Any, Callable

from plan import Plan
from report import Report
from sessions import JSON, Request, Sessions, Shape, api, as_json, post, report_growth

# Makes a request out of values.
Layout = Callable[[list[str]], Request]


def typed(kind: str, body: str) -> Request:
    return Request("/rows", {"Content-Type": kind}, body.encode())


def nested(values: list[str]) -> Request:
    """Each level holds twenty values."""
    levels = (f'{{"v":{json.dumps(values[start:start + 20])},"in":' for start in range(0, len(values), 20))
    return Request("/rows", JSON, ("".join(levels) + "null" + "}" * (len(values) // 20)).encode())


def multipart(values: list[str]) -> Request:
    parts = (f'--b\r\nContent-Disposition: form-data; name="p{n}"\r\n\r\n{text}\r\n' for n, text in enumerate(values))
    return typed("multipart/form-data; boundary=b", "".join(parts) + "--b--\r\n")


def pairs(values: list[str], separator: str) -> str:
    return separator.join(f"p{n}={value}" for n, value in enumerate(values))


LAYOUTS: dict[str, tuple[Layout, int]] = {
    "Segments of a path": (lambda values: Request("/" + "/".join(values)), 400),
    "Query parameters": (lambda values: Request("/rows?" + pairs(values, "&")), 400),
    "Cookies": (lambda values: Request("/rows", {"Cookie": pairs([f"{v:.4}" for v in values], "; ")}), 300),
    "Elements of a JSON list": (lambda values: post([{"v": value} for value in values]), 3000),
    "Keys of a JSON object": (lambda values: post({f"k{n}": value for n, value in enumerate(values)}), 3000),
    "Levels of JSON": (nested, 200),
    "Words of a string": (lambda values: post({"text": " ".join(values)}), 10_000),
    "Lines of JSON": (lambda values: typed("application/x-ndjson", "".join(f'{{"v":"{v}"}}\n' for v in values)), 2000),
    "Fields of a form": (lambda values: typed("application/x-www-form-urlencoded", pairs(values, "&")), 3000),
    "Parts of a form": (multipart, 1000),
    "XML elements": (lambda values: typed("text/xml", f"<r>{''.join(f'<i><v>{v}</v></i>' for v in values)}</r>"), 3000),
    "XML names": (
        lambda values: typed("text/xml", f"<r>{''.join(f'<e{n}>{v}</e{n}>' for n, v in enumerate(values))}</r>"), 3000),
}


class RequestGrowth(Sessions):
    def layout(self, make: Layout, count: int) -> float:
        right, wrong = ([make([f"{letter}{n}" for n in range(count)])] for letter in "ab")
        is_hidden = "Cookie" in wrong[0].headers
        missing = [Request("/rows", {"Cookie": "other=1"})] if is_hidden else wrong
        return self.record(right) + self.replay(right) + self.replay(missing, status=501)

    def batch(self, count: int) -> float:
        def calls(first: int) -> list[Request]:
            return [post([{"jsonrpc": "2.0", "id": first + n, "method": "m", "params": [n]} for n in range(count)])]
        answer = as_json([{"jsonrpc": "2.0", "id": n, "result": 1} for n in range(count)])
        return self.record(calls(0), lambda _: answer) + self.replay(calls(count))

    def echoed(self, value: Callable[[int, int], Any], count: int) -> float:
        """`value` is given the run and the row."""
        def rows(run: int) -> list[Request]:
            return [post([{"n": n, "seq": value(run, n)} for n in range(count)])]
        seconds = self.record(rows(0), lambda sent: ("application/json", sent.body or b"", {}))
        return seconds + self.replay(rows(1), "--ignore", "request.body[*].seq")

    def learning(self, count: int) -> float:
        def rows() -> list[Request]:
            return [post([{"n": n, "id": str(uuid.uuid4())} for n in range(count)])]
        return self.record(rows()) + self.replay(rows(), "--learn")

    def clock_values(self, count: int) -> float:
        def rows() -> list[Request]:
            now = int(time.time() * 1000)
            return [post([{"n": n, "at": now - count + n} for n in range(count)])]
        return self.record(rows(), lambda sent: ("application/json", sent.body or b"", {})) + self.replay(rows())

    def secrets(self, count: int) -> float:
        def rows() -> list[Request]:
            return [post({f"user{n}": {"password": uuid.uuid4().hex} for n in range(count)})]
        return self.record(rows()) + self.replay(rows())

    @property
    def all(self) -> dict[str, Shape]:
        return {
            **{name: (partial(self.layout, make), count) for name, (make, count) in LAYOUTS.items()},
            "Calls in a JSON-RPC batch": (self.batch, 500),
            "Short values that are echoed": (partial(self.echoed, lambda run, n: run * 50_000 + n), 500),
            "Equal values that are echoed": (partial(self.echoed, lambda run, _: run + 7), 500),
            "Generated ids to learn": (self.learning, 500),
            "Clock values": (self.clock_values, 500),
            "Secrets": (self.secrets, 300),
        }


def run(plan: Plan, report: Report) -> None:
    with api() as url:
        report_growth("dimension of a request", RequestGrowth(plan.cassette, url).all, plan, report)
