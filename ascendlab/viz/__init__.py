"""Pictures of a launch, of a tiling and of the host's calls. In a notebook each is a widget.

viz.pipeline(launch)
viz.access_map(launch, got=z, expected=x + y)
"""

from ascendlab.viz.access_view import access_map
from ascendlab.viz.explore_view import explore
from ascendlab.viz.host_view import host
from ascendlab.viz.matmul_view import matmul_tiling
from ascendlab.viz.pipeline_view import pipeline
from ascendlab.viz.profile_view import profile
from ascendlab.viz.stepper_view import stepper
from ascendlab.viz.tiling_view import tiling
from ascendlab.viz.view import View

__all__ = [
    "View",
    "access_map",
    "explore",
    "host",
    "matmul_tiling",
    "pipeline",
    "profile",
    "stepper",
    "tiling",
]
