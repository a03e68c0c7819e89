"""The note about memory that was never freed."""

from ascendlab.emulator.core import Emulator

_LINES_SHOWN = 4


def report_leaks(emulator: Emulator) -> None:
    blocks = [block for block in emulator.memory.allocations() if not block.freed and not block.managed]
    if not blocks:
        return
    first, *others = dict.fromkeys(block.site for block in blocks)
    count = "1 allocation" if len(blocks) == 1 else f"{len(blocks)} allocations"
    emulator.report(
        "leak",
        "note",
        f"{count} of {sum(block.size for block in blocks)} bytes in all "
        f"{'was' if len(blocks) == 1 else 'were'} never freed",
        site=first,
        related=[(site, "also allocated here") for site in others[:_LINES_SHOWN]],
        help="pair `aclrtMalloc` with `aclrtFree`, and `aclrtMallocHost` with `aclrtFreeHost`",
    )
