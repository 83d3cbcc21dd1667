"""The traffic of every benchmark, and the files that hold it in each tool's format."""
import json
from pathlib import Path
from typing import Any, Iterable

HOST: str = "api.example.com"
Exchanges = Iterable[tuple[str, str]]
HEADERS: dict[str, str] = {
    "Content-Type": "application/json", "Cache-Control": "no-cache", "Date": "Sun, 01 Mar 2026 10:00:00 GMT"}
CREDENTIAL: str = "sk_4eC39HqLyjWDarjtT1zdp7dc"
# What each request of a load carries. Tests/InProcessBenchmark sends the same.
REQUEST_HEADERS: dict[str, str] = {
    "Accept": "application/json", "Accept-Language": "en-US,en;q=0.9", "Authorization": f"Bearer {CREDENTIAL}",
    "User-Agent": "Shop/3.2 CFNetwork/1496 Darwin/23.5.0", "X-Api-Version": "2026-03-01"}


def item(number: int | str, extra: str = "") -> str:
    """About 1 KB of compact JSON. The number may be an nginx variable."""
    offers = ",".join(
        f'{{"sku":"sku-{number}-{n}","seller":"Seller {n}","price":{n * 7}.25,"stock":{n * 3},"used":false}}'
        for n in range(1, 10))
    text = "A sturdy thing for every day, made to last and easy to mend. " * 3
    return (
        f'{{"id":{number},"name":"Item {number}",{extra}"description":"{text}","tags":["home","tools","new"],'
        f'"updatedAt":"2026-03-01T10:00:00Z","parent":null,"offers":[{offers}]}}')


def items(count: int) -> Exchanges:
    return ((f"/items/{n}", item(n)) for n in range(count))


def flat_item(number: int) -> str:
    """About 1 KB of compact JSON, in 20 strings."""
    members = {f"field_{n}": f"value {n} of item {number}, with some more text" for n in range(20)}
    return json.dumps(members, separators=(",", ":"))


def write_cassette(path: str, exchanges: Exchanges, origin: str = f"http://{HOST}",
                   headers: dict[str, str] = REQUEST_HEADERS) -> None:
    """In the layout that cassette itself writes."""
    sent = [f"{name}: {value}".replace(CREDENTIAL, "REDACTED_AUTHORIZATION") for name, value in headers.items()]
    interactions = [
        {
            "request": {"method": "GET", "url": origin + target, "headers": sent},
            "response": {"status": 200, "headers": [f"{n}: {v}" for n, v in HEADERS.items()], "json": json.loads(body)},
            "ms": 12,
        } for target, body in exchanges]
    Path(path).write_text(json.dumps({"cassette": 2, "interactions": interactions}, indent=2) + "\n")


def write_har(path: str, exchanges: Exchanges) -> None:
    def message(headers: dict[str, str], **members: Any) -> dict[str, Any]:
        return {"httpVersion": "HTTP/1.1", "headers": [{"name": n, "value": v} for n, v in headers.items()], **members}

    entries = [
        {
            "startedDateTime": "2026-03-01T10:00:00Z", "time": 12,
            "request": message({"Host": HOST}, method="GET", url=f"http://{HOST}{target}"),
            "response": message(
                HEADERS | {"Content-Length": str(len(body))}, status=200,
                content={"mimeType": "application/json", "text": body}),
        } for target, body in exchanges]
    Path(path).write_text(json.dumps({"log": {"version": "1.2", "entries": entries}}))


def write_simulation(path: str, exchanges: Exchanges) -> None:
    """Hoverfly's format."""
    pairs = [
        {
            "request": {
                name: [{"matcher": "exact", "value": value}] for name, value in [("method", "GET"), ("path", target)]},
            "response": {"status": 200, "body": body, "headers": {n: [v] for n, v in HEADERS.items()}},
        } for target, body in exchanges]
    Path(path).write_text(json.dumps({"data": {"pairs": pairs}, "meta": {"schemaVersion": "v5.2"}}))


def write_files(root: str, exchanges: Exchanges) -> None:
    for target, body in exchanges:
        path = Path(root + target)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(body)
