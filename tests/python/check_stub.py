"""Runs mypy's stubtest on the extension.

It cannot inspect nanobind's functions, so each is first replaced by one with the same parameters.
"""

import re
import sys

from mypy import stubtest

from poynting import _core

for owner in [_core, *(each for each in vars(_core).values() if isinstance(each, type))]:
    for name, function in list(vars(owner).items()):
        if hasattr(function, "__nb_signature__"):
            ((signature, *_),) = function.__nb_signature__
            signature = re.sub(r"ndarray\[.*?\]", "ndarray", signature)  # That is not Python.
            # The parameters have no names, and stubtest lets a single letter stand for any.
            signature = re.sub(r"\barg(\d*)\b", lambda n: chr(ord("a") + int(n[1] or 0)), signature)
            scope = {}
            exec(f"from __future__ import annotations\n{signature}: ...", scope)
            setattr(owner, name, scope[name])

sys.exit(stubtest.test_stubs(stubtest.parse_options(["poynting._core", *sys.argv[1:]])))
