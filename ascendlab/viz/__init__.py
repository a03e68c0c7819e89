"""Pictures of a launch, of a tiling and of the host's calls. In a notebook each is a widget.

viz.stepper(launch)
viz.access_map(launch, got=z, expected=x + y)
"""

from ascendlab.viz.access_view import access_map
from ascendlab.viz.host_view import host
from ascendlab.viz.stepper_view import stepper
from ascendlab.viz.view import View

__all__ = ["View", "access_map", "host", "stepper"]
