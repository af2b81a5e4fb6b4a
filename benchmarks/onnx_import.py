"""Exports an MLP and ResNet-50 from PyTorch, by both of its exporters, and imports them."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import torch
import torchvision

from deployment import predicted, run
from runs import print_heading, print_row


def resnet() -> torch.nn.Module:
    """With random weights, and running averages that keep its layers' values of order 1."""
    model = torchvision.models.resnet50()
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = None
    with torch.no_grad():
        model(torch.randn(4, 3, 224, 224))
    return model


def main() -> None:
    torch.manual_seed(1)
    layers = [torch.nn.Linear(3, 128), torch.nn.Tanh(), torch.nn.Linear(128, 128), torch.nn.ReLU()]
    cases = {
        "MLP": (torch.nn.Sequential(*layers, torch.nn.Linear(128, 3)), torch.randn(64, 3)),
        "ResNet-50": (resnet(), torch.randn(1, 3, 224, 224)),
    }
    print_heading("model", "exporter", "largest error", "largest output", "latency")
    for name, (model, x) in cases.items():
        wanted = model.eval()(x).detach().numpy()
        for dynamo in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                exported, imported = Path(folder) / "model.onnx", Path(folder) / "model.h5"
                torch.onnx.export(model, (x,), exported, dynamo=dynamo, verbose=False)
                run("maxwell_convert", "--input", exported, "--output", imported)
                error = np.abs(predicted(imported, x.numpy()) - wanted).max()
                flags = ["--benchmark", "--checkpoint", imported, "--input", f"{folder}/rows.npy"]
                latency = " ".join(run("maxwell_predict", *flags).split()[1:3])
            exporter = "torch.export" if dynamo else "TorchScript"
            print_row(name, exporter, f"{error:.1e}", f"{np.abs(wanted).max():.2g}", latency)


if __name__ == "__main__":
    main()
