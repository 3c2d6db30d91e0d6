"""Writes the typed gRPC stubs in peerlode_core.stubs from protos/. With --check, fails if they are out of date."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
STUBS = ROOT / "core/peerlode_core/stubs"
# The protos' package shares its name with the command's, so imports and module names are pointed into the core.
PACKAGE = re.compile(r"(?<=^from )peerlode(?=\.)|(?<=DESCRIPTOR, ')peerlode(?=\.)", re.MULTILINE)


def generate() -> dict[Path, str]:
    protos = sorted((ROOT / "protos").rglob("*.proto"))
    services = [proto for proto in protos if "\nservice " in proto.read_text()]
    plugins = Path(sysconfig.get_path("scripts"))
    with tempfile.TemporaryDirectory() as folder:
        for files, outputs, typed in (protos, "python", "mypy"), (services, "grpc_python", "mypy_grpc"):
            flags = (
                f"--{outputs}_out={folder}",
                f"--{typed}_out=quiet:{folder}",
                f"--plugin={plugins}/protoc-gen-{typed}",
            )
            subprocess.run(
                [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}", *flags, *files], check=True
            )
        top = Path(folder, "peerlode")
        stubs = {
            path.relative_to(top): PACKAGE.sub("peerlode_core.stubs", path.read_text()) for path in top.rglob("*.py*")
        }
    return stubs | {parent / "__init__.py": "" for path in stubs for parent in path.parents}


def main() -> None:
    stubs = generate()
    if "--check" in sys.argv:
        present = {
            path.relative_to(STUBS): path.read_text() for path in STUBS.rglob("*") if path.suffix in (".py", ".pyi")
        }
        sys.exit(0 if present == stubs else "The stubs are out of date: run `make stubs`.")
    shutil.rmtree(STUBS, ignore_errors=True)
    for path, text in stubs.items():
        (STUBS / path).parent.mkdir(parents=True, exist_ok=True)
        (STUBS / path).write_text(text)


if __name__ == "__main__":
    main()
