"""Django's settings, all from the environment. docs/hosting.md lists the variables."""

from .accounts import *  # noqa: F403
from .services import *  # noqa: F403
from .web import *  # noqa: F403
