"""Make one character react to another, from a text prompt."""

from moreact_core.errors import MoReactError
from moreact_core.files.reading import read_motion
from moreact_core.loading import load
from moreact_core.motion.motion import Motion

__all__ = ["MoReactError", "Motion", "load", "read_motion"]
