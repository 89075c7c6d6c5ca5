# The build writes this module, with python/declare.py.
from typing import Any

ffi: Any
