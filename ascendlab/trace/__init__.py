"""What a launch leaves behind: its events, and what can be read from them."""

from ascendlab.trace.launch import Launch
from ascendlab.trace.profile_files import read_profiles
from ascendlab.trace.profiles import Profile
from ascendlab.trace.timeline import Timeline
from ascendlab.trace.timing.bottleneck import Bottleneck

__all__ = ["Bottleneck", "Launch", "Profile", "Timeline", "read_profiles"]
