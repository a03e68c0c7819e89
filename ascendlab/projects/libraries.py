"""The source of a SHARED or STATIC package: an aclnn library that carries its operators inside it."""

from pathlib import Path

from ascendlab.emulator.custom_ops import embedded
from ascendlab.files import write_atomically
from ascendlab.projects.packaging import api_headers, api_source, described_files
from ascendlab.projects.snapshot import Built


def write_library_source(path: Path, built: Built) -> None:
    """Its headers go in `include` beside it."""
    operators = built.manifest.operators
    headers = api_headers(operators)
    for stale in (path.parent / "include").glob("aclnn_*.h"):
        if stale.name not in headers:
            stale.unlink()
    for name, text in headers.items():
        write_atomically(path.parent / "include" / name, text)
    write_atomically(
        path, api_source(operators, embedded.encode(described_files(built.manifest, built.sources)))
    )
