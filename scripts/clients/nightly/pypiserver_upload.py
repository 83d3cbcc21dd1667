"""pypiserver with twine and pip, the clients that its manual names."""

import base64
import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PASSWORD: str = "made-up-pw-9Kd4"
SECRETS: dict[str, str] = {"CASSETTE_SECRET_AUTHORIZATION": base64.b64encode(f"ann:{PASSWORD}".encode()).decode()}
RULES: list[str] = []
VARYING: str = r"$^"


def server(port: int, folder: str) -> list[str]:
    digest = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
    Path(folder, "users").write_text(f"ann:{{SHA}}{digest}\n")
    Path(folder, "packages").mkdir()
    write_wheel(f"{folder}/packages", "base", "1.0")
    # With the fallback, it would send pip to PyPI for a package that it lacks.
    options = ["--interface", "127.0.0.1", "--port", str(port), "--passwords", "users", "--disable-fallback"]
    return [sys.executable, "-m", "pypiserver", "run", *options, "packages"]


def write_wheel(folder: str, name: str, version: str) -> str:
    """Writes a wheel whose bytes are the same in each run."""
    path = f"{folder}/{name}-{version}-py3-none-any.whl"
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": "",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(zipfile.ZipInfo(file), text)
    return path


def client(url: str) -> None:
    # No setting of the machine may give pip another index.
    os.environ["PIP_CONFIG_FILE"] = os.devnull
    with tempfile.TemporaryDirectory() as folder:
        wheels = [write_wheel(folder, "teapot", version) for version in ("1.0", "1.1")]
        login = ["--username", "ann", "--password", PASSWORD, "--non-interactive", "--disable-progress-bar"]
        subprocess.run([sys.executable, "-m", "twine", "upload", "--repository-url", url, *login, *wheels], check=True)
        pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir", "download"]
        subprocess.run([*pip, "--index-url", url + "/simple/", "--dest", folder + "/got", "base", "teapot"], check=True)
        assert Path(folder, "got", Path(wheels[1]).name).read_bytes() == Path(wheels[1]).read_bytes()
