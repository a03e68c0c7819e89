"""The note about memory that was never freed."""

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.language import tr

_LINES_SHOWN = 4


def report_leaks(emulator: Emulator) -> None:
    blocks = [block for block in emulator.memory.allocations() if not block.freed and not block.managed]
    if not blocks:
        return
    sites = dict.fromkeys(block.site for block in blocks)
    # A helper that is inlined has many addresses, and one line.
    first, *others = {site and site.place(): site for site in sites}.values()
    size = sum(block.size for block in blocks)
    emulator.report(
        "leak",
        "note",
        tr("1 allocation of {size} bytes in all was never freed", size=size)
        if len(blocks) == 1
        else tr("{count} allocations of {size} bytes in all were never freed", count=len(blocks), size=size),
        site=first,
        related=[(site, tr("also allocated here")) for site in others[:_LINES_SHOWN]],
        help=tr("pair `aclrtMalloc` with `aclrtFree`, and `aclrtMallocHost` with `aclrtFreeHost`"),
    )
