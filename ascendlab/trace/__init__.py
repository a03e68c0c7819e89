"""What a launch leaves behind: its events, and what can be read from them."""

from ascendlab.trace.launch import Launch
from ascendlab.trace.timeline import Bottleneck, Timeline

__all__ = ["Bottleneck", "Launch", "Timeline"]
