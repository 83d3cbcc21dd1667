"""A root file system that holds only some programs of this machine, and the shared libraries that they load."""
import re
import shutil
import subprocess
import sys
from pathlib import Path

# It runs in namespaces of its own, so it needs no privilege and leaves no mount behind. The network stays shared.
ENTER: str = """
    PATH=$PATH:/usr/sbin:/sbin
    mount --bind "$0" "$0"
    cd "$0"
    mount --rbind /dev dev
    mount --rbind /proc proc
    pivot_root . .old
    /usr/bin/umount --no-mtab --lazy /.old
    cd /home
    exec /usr/bin/env -i PATH=/usr/local/bin:/usr/bin HOME=/home bash -euo pipefail -c "$1"
"""


class BareRoot:
    def __init__(self, folder: Path, programs: list[str]) -> None:
        self.folder = folder
        for name in ["dev", "proc", "tmp", "home", ".old", "usr/bin", "usr/local"]:
            (folder / name).mkdir(parents=True)
        for name in ["bash", "env", "umount", *programs]:
            program = shutil.which(name, path="/usr/bin:/bin") or sys.exit(f"error: {name} is not installed")
            self.add(Path(program), at=f"/usr/bin/{name}")

    def path(self, inside: str | Path) -> Path:
        return self.folder / Path(inside).relative_to("/")

    def add(self, file: Path, at: str | None = None) -> None:
        """Copies a file, and the libraries that it loads."""
        self.copy(file, at)
        if file.read_bytes().startswith(b"\x7fELF"):
            for library in re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", file], text=True)):
                self.copy(Path(library))

    def add_python(self, modules: list[str]) -> None:
        """Copies Python, with only those files of its library that these modules need."""
        python = Path(sys.executable).resolve()
        listing = f"""
import sys, {", ".join(modules)}
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", None) or "")"""
        for file in subprocess.check_output([python, "-I", "-S", "-c", listing], text=True).splitlines():
            if file:
                self.add(Path(file))
        self.add(python)
        self.path("/usr/bin/python3").symlink_to(python)

    def copy(self, file: Path, at: str | None = None) -> None:
        target = self.path(at or file)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)

    def run(self, script: str) -> "subprocess.CompletedProcess[str]":
        """Runs a bash script in the root's /home, from where no other file of this machine can be seen."""
        return subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-ec", ENTER, self.folder, script],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
