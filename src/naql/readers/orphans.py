"""Keeps a worker process from outliving its parent, even if the parent is killed."""

import ctypes
import os
import signal
import sys
import threading
import time
from functools import cache

_PR_SET_PDEATHSIG = 1
_POLL_INTERVAL_SECONDS = 0.2


@cache
def bind_to_parent(parent_id: int, is_child_of_main_thread: bool = True) -> None:
    """Make this process exit when its parent, the process `parent_id`, does."""
    # Linux's signal also stops compiled code that holds the GIL, but is sent when the parent *thread* exits.
    if sys.platform == "linux" and is_child_of_main_thread:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    # On Windows the parent id never changes, and in a virtual environment it is that of a launcher.
    if sys.platform != "win32":
        threading.Thread(target=_exit_when_orphaned, args=[parent_id], daemon=True).start()


def _exit_when_orphaned(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(_POLL_INTERVAL_SECONDS)
    os._exit(1)
