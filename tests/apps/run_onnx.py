"""Checks ONNX models and runs them in onnxruntime: NAME.onnx on NAME_in.npy gives NAME_out.npy."""

import sys

import numpy as np
import onnx
import onnxruntime

for name in sys.argv[1:]:
    onnx.checker.check_model(f"{name}.onnx", full_check=True)
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    (given,) = session.get_inputs()
    rows = np.load(f"{name}_in.npy").astype("f8" if given.type == "tensor(double)" else "f4")
    (answers,) = session.run(None, {given.name: rows})
    np.save(f"{name}_out.npy", answers)
