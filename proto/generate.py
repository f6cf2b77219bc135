"""Write the protobuf and gRPC code for ``vbgm/v1``; with ``--check``, fail if it is stale."""

import filecmp
import subprocess
import sys
import tempfile
from pathlib import Path

PROTO = Path(__file__).parent
CORE = PROTO.parent / "core"


def generate(folder: Path) -> None:
    """Run protoc, writing under `folder`."""
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}"]
    cue, service = (str(PROTO / "vbgm/v1" / name) for name in ("cue.proto", "service.proto"))
    subprocess.run(
        [*protoc, f"--python_out={folder}", f"--pyi_out={folder}", cue, service], check=True
    )
    subprocess.run([*protoc, f"--grpc_python_out={folder}", service], check=True)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        generate(CORE)
        sys.exit()
    with tempfile.TemporaryDirectory() as fresh:
        generate(Path(fresh))
        names = [path.relative_to(fresh) for path in Path(fresh).rglob("*.py*")]
        _, changed, missing = filecmp.cmpfiles(fresh, CORE, names, shallow=False)
    if changed or missing:
        sys.exit(f"stale, run python proto/generate.py: {changed + missing}")
