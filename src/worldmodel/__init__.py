"""Tell your coding agent once.

Every hook imports this module, so it stays empty. The Python client is `worldmodel.ipc.client`.
"""

from worldmodel.hooks_cli import __version__ as __version__
