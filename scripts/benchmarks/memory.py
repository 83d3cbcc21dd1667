"""The peak memory for a body of very many small values, as a request and as a response."""
from plan import Plan
from report import Report
from sessions import Request, Sessions, api, clear_work

SIZE: int = 4_000_000
# The command and its libraries need this much for any run, with room to spare.
FIXED_MB: int = 100


def filled(unit: bytes, start: bytes = b"", end: bytes = b"") -> bytes:
    return start + unit * (SIZE // len(unit)) + end


BODIES: dict[str, tuple[str, bytes]] = {
    "JSON numbers": ("application/json", filled(b"0,", b"[", b"0]")),
    "JSON strings": ("application/json", filled(b'"a",', b"[", b'""]')),
    "JSON objects": ("application/json", filled(b'{"a":0},', b"[", b"{}]")),
    "JSON, 90 levels deep": ("application/json", filled(b"0,", b"[" * 90, b"0" + b"]" * 90)),
    "Empty lines": ("text/plain", filled(b"\n")),
    "Lines of JSON": ("application/x-ndjson", filled(b"{}\n")),
    "XML elements": ("text/xml", filled(b"<a/>", b"<r>", b"</r>")),
    "XML, 90 levels deep": ("text/xml", filled(b"<a>1</a>", b"<r>" * 90, b"</r>" * 90)),
    "XML past the nesting limit": ("text/xml", b"<a>" * (SIZE // 7) + b"</a>" * (SIZE // 7)),
    "Fields of a form": ("application/x-www-form-urlencoded", filled(b"a=1&", end=b"b=2")),
    "MessagePack": ("application/msgpack", filled(b"\1", b"\xdd" + SIZE.to_bytes(4, "big"))),
    "CBOR": ("application/cbor", filled(b"\1", b"\x9a" + SIZE.to_bytes(4, "big"))),
    "Protobuf": ("application/x-protobuf", filled(b"\x08\1")),
}


def peaks(sessions: Sessions, kind: str, body: bytes) -> list[float]:
    """In MB: recording and replaying it as a request, and then as a response."""
    found = []
    for request, answer in [(Request("/x", {"Content-Type": kind}, body), b""), (Request("/x"), body)]:
        clear_work()
        sessions.record([request], lambda _: (kind, answer, {}))
        found.append(sessions.peak_mib)
        sessions.replay([request])
        found.append(sessions.peak_mib)
    return [mib * 2**20 / 1e6 for mib in found]


def run(plan: Plan, report: Report) -> None:
    with api() as url:
        rows = {name: peaks(Sessions(plan.cassette, url), kind, body) for name, (kind, body) in BODIES.items()}
    report.table(
        [f"A body of {SIZE // 10**6} MB", "Request, recorded", "Replayed", "Response, recorded", "Replayed"],
        [[name, *(f"{peak:,.0f} MB" for peak in found)] for name, found in rows.items()])
    worst = max(max(found) for found in rows.values())
    report.at_most(f"Peak memory beyond {FIXED_MB} MB to the body's size", (worst - FIXED_MB) * 1e6 / SIZE, 64)
