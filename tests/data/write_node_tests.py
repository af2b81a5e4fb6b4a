"""Writes those node tests of the onnx package that use only the given operators.

Usage: write_node_tests.py FOLDER OPERATOR...
A tensor is a .pb file, a sequence a folder of them, and an empty optional an empty file.
"""

import importlib
import pkgutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case import node
from onnx.reference import ReferenceEvaluator


def operators_of(graph):
    for each in graph.node:
        yield each.op_type if each.domain in ("", "ai.onnx") else each.domain
        for attribute in each.attribute:
            yield from operators_of(attribute.g)


def write(path, value):
    if isinstance(value, list):
        path.mkdir()
        for i, item in enumerate(value):
            write(path / str(i), item)
    elif value is None:
        path.touch()
    elif isinstance(value, onnx.TensorProto):
        path.write_bytes(value.SerializeToString())
    else:
        write(path, onnx.numpy_helper.from_array(np.asarray(value)))


def is_unsound(case):
    """Some functions' old definitions round too much for their test, even in ONNX's reference."""
    if "_expanded" not in case.name or case.atol > 0:
        return False
    ((inputs, outputs),) = case.data_sets
    feeds = {port.name: value for port, value in zip(case.model.graph.input, inputs, strict=True)}
    found = ReferenceEvaluator(case.model).run(None, feeds)
    return not np.allclose(found[0], outputs[0], case.rtol, case.atol, equal_nan=True)


def main():
    folder, supported = Path(sys.argv[1]), set(sys.argv[2:])
    warnings.simplefilter("ignore")
    # Importing a module makes its tests, and those of some other operators take many seconds.
    for module in pkgutil.walk_packages(node.__path__, node.__name__ + "."):
        source = Path(module.module_finder.find_spec(module.name).origin).read_text()
        if any(f'"{name}"' in source for name in supported):
            importlib.import_module(module.name)
    for case in node._NodeTestCases:
        if set(operators_of(case.model.graph)) <= supported and not is_unsound(case):
            own = folder / case.name
            own.mkdir()
            (own / "model.onnx").write_bytes(case.model.SerializeToString())
            (own / "tolerances").write_text(f"{case.rtol} {case.atol}")
            ((inputs, outputs),) = case.data_sets
            write(own / "inputs", list(inputs))
            write(own / "outputs", list(outputs))


main()
