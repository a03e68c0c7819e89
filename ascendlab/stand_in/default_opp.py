"""The default place for packages. All Pythons and releases share it, so an upgrade loses none.

Release 0.1 kept them in the `opp` of each emulated tree. Those move here, and a link takes that folder's place.
"""

import os
import shlex
from functools import cache
from pathlib import Path

from ascendlab.files import state_dir, write_atomically
from ascendlab.stand_in.vendor_list import CONFIG, list_vendors, listed_vendors, locked

LINK_FROM_TREE = "../../opp"


def _free_place(entry: Path, folder: Path, tree: Path) -> Path:
    target = folder / entry.name
    return folder / f"{entry.name}-{tree.name}" if os.path.lexists(target) else target


def _move_vendor(vendor: Path, target: Path) -> None:
    script = vendor / "bin/set_env.bash"
    if script.is_file():
        text = script.read_bytes()
        for part in ("op_api/lib", ""):
            before, after = (os.fsencode(shlex.quote(str(one / part))) for one in (vendor, target))
            text = text.replace(before, after)
        write_atomically(script, text, executable=True)
    vendor.rename(target)


def _carry_over(old: Path, opp: Path) -> None:
    """Each step can be taken again, so one that is cut short loses nothing."""
    vendors, tree = opp / "vendors", old.parent
    targets = {
        one.name: _free_place(one, vendors, tree) for one in old.glob("vendors/*") if one.name != CONFIG
    }
    listed = [targets[name].name for name in listed_vendors(old / "vendors") if name in targets]
    if listed:
        list_vendors(vendors, list(dict.fromkeys([*listed_vendors(vendors), *listed])))
    for name, target in targets.items():
        _move_vendor(old / "vendors" / name, target)
    (old / "vendors" / CONFIG).unlink(missing_ok=True)
    for entry in list(old.iterdir()):
        if entry.name == "vendors":
            entry.rmdir()
        else:
            entry.rename(_free_place(entry, opp, tree))
    old.rmdir()
    old.symlink_to(LINK_FROM_TREE)


def _last_install(old: Path) -> float:
    return max((one.lstat().st_mtime for one in old.glob("vendors/*")), default=0)


@cache
def _gathered(home: Path) -> Path:
    def old_places() -> list[Path]:
        return [old for old in home.glob("cann/*/opp") if not old.is_symlink()]

    opp = home / "opp"
    if old_places():
        try:
            (opp / "vendors").mkdir(parents=True, exist_ok=True)
            with locked(opp / "vendors"):
                for old in sorted(old_places(), key=_last_install, reverse=True):
                    _carry_over(old, opp)
        except OSError:  # A home that is read-only or full: use the packages where they are.
            if not any(path.is_dir() for path in opp.glob("vendors/*")):
                return max(old_places(), key=_last_install, default=opp)
    return opp


def default_opp() -> Path:
    return _gathered(state_dir())
