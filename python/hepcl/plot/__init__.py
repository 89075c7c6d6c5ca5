"""Pictures of events, scores and fits. Each function returns a matplotlib figure.

It is a new one, unless `ax` gives axes to draw in: one, or a list or an array with one for each
panel, row by row. A panel with None or with no axes is left out.
"""

from ._collisions import vertices
from ._digi import digi
from ._event import event
from ._scores import efficiency, resolution
from ._tuning import tuning

__all__ = ["digi", "efficiency", "event", "resolution", "tuning", "vertices"]

# Pickles and tracebacks then name no private module, which a later release may move.
for _name in __all__:
    globals()[_name].__module__ = __name__
