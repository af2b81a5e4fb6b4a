"""Loads the extension, with OpenMP made fit for a process that does other things too."""

import os


def _load() -> None:
    # By default GCC's OpenMP spins for milliseconds when a thread waits, so that a run which shares
    # its cores can be ten times slower. It reads this variable once, as it is loaded.
    is_chosen = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ
    if not is_chosen:
        os.environ["GOMP_SPINCOUNT"] = "2000"
    try:
        from . import _core
    finally:
        if not is_chosen:
            del os.environ["GOMP_SPINCOUNT"]
    # A forked child, as of multiprocessing, would wait for ever for threads that it does not have.
    os.register_at_fork(before=_core.end_idle_threads)


_load()
