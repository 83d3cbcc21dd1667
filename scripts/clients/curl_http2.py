"""curl over HTTP/2 against nginx: by ALPN through the proxy, and in clear text by prior knowledge in a tunnel."""

import os
import subprocess
from pathlib import Path

VARIANTS: list[str] = ["alpn", "prior-knowledge"]
SECRET: str = "tk_0be41c9d72a85f63"


def serve(port: int, variant: str) -> None:
    folder = Path(os.environ["FLOW_KEY"]).parent
    scratch = " ".join(f"{kind}_temp_path temp;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (folder / "nginx.conf").write_text(f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {scratch} access_log off; default_type application/json;
            ssl_certificate {os.environ["FLOW_CERTIFICATE"]}; ssl_certificate_key {os.environ["FLOW_KEY"]};
            server {{
                listen 127.0.0.1:{port} {"ssl" if variant == "alpn" else ""} http2;
                add_trailer X-Outcome done;
                return 200 '{{"protocol": "$server_protocol", "seen": "$http_authorization"}}';
            }}
        }}""")
    os.environ["PATH"] += ":/usr/sbin"
    os.execvp("nginx", ["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"])


def client(url: str, variant: str, is_wrong: bool) -> None:
    way = ["--http2", url.replace("http", "https")] if variant == "alpn" else ["--http2-prior-knowledge", "-p", url]
    request = [
        "-H",
        f"Authorization: Bearer {SECRET}",
        "-H",
        "TE: trailers",
        "--json",
        '{"qty": 3}' if is_wrong else '{"qty": 2}',
    ]
    output = subprocess.run(
        ["curl", "-sS", "-D-", *way, *request], stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    assert "HTTP/2 200" in output, output
    assert '"protocol": "HTTP/2.0"' in output, output
    assert "x-outcome: done" in output, output
