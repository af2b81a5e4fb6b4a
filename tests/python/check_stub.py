"""Runs mypy's stubtest on the extension.

It cannot inspect nanobind's functions, so each is first replaced by one with the same parameters.
"""

import sys

from mypy import stubtest

from poynting import _core

for owner in [_core, *(each for each in vars(_core).values() if isinstance(each, type))]:
    for name, function in list(vars(owner).items()):
        if hasattr(function, "__nb_signature__"):
            ((signature, *_),) = function.__nb_signature__
            scope = {}
            exec(f"from __future__ import annotations\n{signature}: ...", scope)
            setattr(owner, name, scope[name])

sys.exit(stubtest.test_stubs(stubtest.parse_options(["poynting._core"])))
