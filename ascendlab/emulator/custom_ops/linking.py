"""Which installed packages a C++ program is built against."""

from pathlib import Path

from ascendlab.emulator.custom_ops.places import any_installed


def vendor_folders() -> list[Path]:
    """In order of priority."""
    if not any_installed():
        return []
    from ascendlab.emulator.custom_ops import registry  # Slow to import, and most programs use no package.

    return [vendor.folder for vendor in registry.search().vendors]
