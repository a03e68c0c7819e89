"""Finds installed operators in CANN's order: ASCEND_CUSTOM_OPP_PATH, then `load_priority` in config.ini.

Nothing is remembered between searches, so a package that is installed again is used at once.
"""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.places import MANIFEST, custom_folders, opp_folder
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.custom_ops.vendor import PackageError, Vendor
from ascendlab.findings import Finding
from ascendlab.language import listed, tr
from ascendlab.stand_in.vendor_list import CONFIG, line_that_cann_misreads, listed_vendors


@dataclass
class Search:
    """The packages that the environment leads to, highest priority first."""

    vendors: list[Vendor] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    """Each place that was searched, with what it held."""
    empty_places: list[str] = field(default_factory=list)
    near: list[Path] = field(default_factory=list)
    """`vendors` folders beside those places, whose other packages are not on the search path."""

    def find(self, name: str) -> tuple[Vendor, Operator] | None:
        return next(((vendor, found) for vendor in self.vendors if (found := vendor.operator(name))), None)

    def operator_names(self) -> list[str]:
        return list(dict.fromkeys(op.name for vendor in self.vendors for op in vendor.manifest.operators))

    def not_found(self, name: str) -> Finding:
        return Finding(
            "package-not-found",
            "error",
            tr("No installed package on the search path has an operator called `{name}`.", name=name),
            notes=tuple(self.places),
            help=next(self._advice(name)),
        )

    def _advice(self, name: str) -> Iterator[str]:
        for vendors in self.near:
            for manifest in sorted(vendors.glob(f"*/{MANIFEST}")):
                folder = manifest.parent.parent
                try:
                    if Vendor.read(folder).operator(name):
                        yield tr(
                            "it is installed in {folder}, which is not searched: "
                            "`source {folder}/bin/set_env.bash`",
                            folder=folder,
                        )
                except PackageError:
                    continue
        if close := difflib.get_close_matches(name, self.operator_names(), n=1):
            yield tr(
                "did you mean `{suggestion}`? If not, build its project and run the .run file in build_out/",
                suggestion=close[0],
            )
        yield tr(
            "build its project and run the .run file in build_out/; after --install-path=DIR, "
            "also `source DIR/vendors/NAME/bin/set_env.bash` before this program or notebook starts"
        )

    def note_empty(self, place: str) -> None:
        self.places.append(place)
        self.empty_places.append(place)

    def visit(self, origin: str, folder: Path) -> None:
        if any(vendor.folder == folder for vendor in self.vendors):
            return
        self.near += [folder / "vendors", folder.parent]
        try:
            vendor = Vendor.read(folder)
        except PackageError as error:
            self.note_empty(tr("from {origin}: {error}", origin=origin, error=error))
            return
        self.vendors.append(vendor)
        names = listed((operator.name for operator in vendor.manifest.operators), "")
        self.places.append(
            tr("from {origin}: {folder} has {names}", origin=origin, folder=folder, names=names)
        )


def priority_warnings(vendor: Vendor) -> Iterator[Finding]:
    """For a package that config.ini leads to here, and might not on CANN."""
    vendors = vendor.folder.parent
    if vendor.folder not in custom_folders() and (line := line_that_cann_misreads(vendors)):
        yield Finding(
            "package-not-found",
            "warning",
            tr("CANN would misread this list of packages."),
            place(vendors / CONFIG, line),
            notes=(tr("it reads only the first line, and takes a quote or a comment as part of a name"),),
            on_npu=tr("expect some of these packages not to be found"),
            help=tr("make the first line `load_priority={names}`", names=",".join(listed_vendors(vendors))),
        )


def search() -> Search:
    found = Search()
    custom = custom_folders()
    if not custom:
        found.note_empty(tr("ASCEND_CUSTOM_OPP_PATH is not set"))
    for entry in custom:
        found.visit("ASCEND_CUSTOM_OPP_PATH", entry)
    config = opp_folder() / "vendors" / CONFIG
    found.near.append(config.parent)
    try:
        names = listed_vendors(config.parent)
        if not config.exists():
            found.note_empty(
                tr("{config} does not exist, so nothing is installed in the default place", config=config)
            )
        elif not names:
            found.note_empty(tr("{config} has no `load_priority=` line that names a vendor", config=config))
    except OSError as error:
        names = []
        found.note_empty(tr("{config} cannot be read ({reason})", config=config, reason=error.strerror))
    for name in names:
        found.visit("config.ini", config.parent / name)
    return found
