"""Authlib's authorization code flow with PKCE, against a provider that checks every step."""

import json
import os
import secrets
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.integrations.requests_client import OAuth2Session
from authlib.oauth2.rfc7636 import create_s256_code_challenge

VARIANTS: list[str] = ["pkce"]


class Provider(BaseHTTPRequestHandler):
    challenges: dict[str, str] = {}
    token: str = secrets.token_urlsafe(24)

    def answer(self, status: int, body: object, location: str = "") -> None:
        self.send_response(status)
        self.send_header("Location" if location else "Content-Type", location or "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self) -> None:
        query = dict(parse_qsl(urlsplit(self.path).query))
        if self.path == "/me":
            return self.answer(200 if self.headers["Authorization"] == "Bearer " + self.token else 401, {"name": "ann"})
        code = secrets.token_hex(16)
        self.challenges[code] = query["code_challenge"]
        self.answer(302, {}, query["redirect_uri"] + "?" + urlencode({"code": code, "state": query["state"]}))

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.challenges.pop(form["code"], None) != create_s256_code_challenge(form["code_verifier"]):
            return self.answer(400, {"error": "invalid_grant"})
        self.answer(200, {"access_token": self.token, "token_type": "Bearer", "expires_in": 3600})


def serve(port: int, variant: str) -> None:
    HTTPServer(("127.0.0.1", port), Provider).serve_forever()


def client(url: str, variant: str, is_wrong: bool) -> None:
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    session = OAuth2Session("app", redirect_uri="http://127.0.0.1/done", scope="openid", code_challenge_method="S256")
    verifier = secrets.token_urlsafe(48)
    start, state = session.create_authorization_url(
        url + "/authorize", code_verifier=verifier, nonce=secrets.token_urlsafe(16)
    )
    callback = session.request("GET", start, withhold_token=True, allow_redirects=False).headers["Location"]
    session.fetch_token(
        url + "/token",
        authorization_response=callback,
        state=state,
        code_verifier=verifier[::-1] if is_wrong else verifier,
    )
    assert session.get(url + "/me").json() == {"name": "ann"}
