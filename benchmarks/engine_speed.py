"""Times the engine, eager and compiled, beside eager PyTorch, and prints Markdown.

Each workload is the same here as in engine_speed.cpp, which the first results confirm.
"""

from __future__ import annotations

import argparse
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from runs import benchmark_program, json_from, print_heading, print_row

Work = Callable[[], float]


def filled(shape: tuple[int, ...], scale: float) -> Any:
    index = torch.arange(math.prod(shape), dtype=torch.float64)
    return (torch.sin((index + 1) ** 2) * scale).reshape(shape).float()


def hundred_operations(x: Any, y: Any) -> Any:
    for _ in range(20):
        x = torch.sin(x) * y + torch.tanh(x) * 0.5
    return x


def small_operations() -> Work:
    x, y = filled((8,), 1), filled((8,), 0.9)
    return lambda: float(hundred_operations(x, y).sum())


def small_gradient() -> Work:
    x, y = filled((8,), 1), filled((8,), 0.9).requires_grad_()
    return lambda: float(torch.autograd.grad(hundred_operations(x, y).sum(), y)[0].sum())


def training(parameters: list[Any], model: Callable[[Any], Any], x: Any) -> Work:
    optimizer = torch.optim.AdamW([p.requires_grad_() for p in parameters], 1e-5, fused=True)
    labels = torch.arange(len(x)) % 10

    def step() -> float:
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(x), labels)
        loss.backward()
        optimizer.step()
        return float(loss.detach())

    return step


def mlp_step() -> Work:
    shapes = [(784, 512), (512,), (512, 256), (256,), (256, 10), (10,)]
    p = [filled(shape, 0.05) for shape in shapes]

    def model(x: Any) -> Any:
        return p[5].addmm(p[3].addmm(p[1].addmm(x, p[0]).relu(), p[2]).relu(), p[4])

    return training(p, model, filled((200, 784), 1))


def convolution_step() -> Work:
    shapes = [(32, 3, 3, 3), (32,), (64, 32, 3, 3), (64,), (4096, 10), (10,)]
    p = [filled(shape, 0.05) for shape in shapes]

    def model(x: Any) -> Any:
        for layer in (0, 2):
            x = functional.conv2d(x, p[layer], p[layer + 1], padding=1)
            x = functional.max_pool2d(x.relu(), 2)
        return p[5].addmm(x.flatten(1), p[4])

    return training(p, model, filled((32, 3, 32, 32), 1))


def ode_loop() -> Work:
    start, damping, h = filled((8,), 1), torch.tensor(0.2, requires_grad=True), 0.02

    def force(angle: Any, speed: Any) -> Any:
        return 0.3 - torch.sin(angle) - damping * speed

    def work() -> float:
        x, v = start, torch.zeros_like(start)
        for _ in range(200):
            a1 = force(x, v)
            v2 = v + a1 * (h / 2)
            a2 = force(x + v * (h / 2), v2)
            v3 = v + a2 * (h / 2)
            a3 = force(x + v2 * (h / 2), v3)
            v4 = v + a3 * h
            a4 = force(x + v3 * h, v4)
            x, v = x + (v + (v2 + v3) * 2 + v4) * (h / 6), v + (a1 + (a2 + a3) * 2 + a4) * (h / 6)
        return float(torch.autograd.grad(x.square().sum(), damping)[0])

    return work


def hessian_product() -> Work:
    x = filled((512, 32), 1)
    vector = [filled((32, 128), 0.3), filled((128, 128), 0.2), filled((128, 1), 0.2)]
    w = [part.clone().requires_grad_() for part in vector]

    def work() -> float:
        loss = (torch.tanh(torch.tanh(x @ w[0]) @ w[1]) @ w[2]).square().mean()
        second = torch.autograd.grad(torch.autograd.grad(loss, w, create_graph=True), w, vector)
        return sum(float(part.square().sum()) for part in second)

    return work


WORKLOADS = (
    small_operations,
    small_gradient,
    mlp_step,
    convolution_step,
    ode_loop,
    hessian_product,
)


def median_seconds(work: Work) -> float:
    seconds: list[float] = []
    end = time.perf_counter() + 1.5
    while (start := time.perf_counter()) < end:
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the three take turns this often")
    args = parser.parse_args()
    program = benchmark_program("engine_speed")
    print(f"PyTorch {torch.__version__} on {torch.get_num_threads()} threads")
    print_heading("workload", "PyTorch (ms)", "eager (ms)", "speed-up", "compiled (ms)", "speed-up")
    for workload in WORKLOADS:
        work = workload()
        first = work()
        times: dict[str, list[float]] = {"torch": [], "eager": [], "compiled": []}
        for _ in range(args.rounds):
            times["torch"].append(median_seconds(work))
            for mode in ("eager", "compiled"):
                ours = json_from(program, workload.__name__, mode)
                if not math.isclose(ours["first"], first, rel_tol=1e-4):
                    raise SystemExit(f"{workload.__name__}, {mode}: {ours['first']}, not {first}")
                times[mode].append(ours["seconds"])
        theirs, *own = (1e3 * statistics.median(seconds) for seconds in times.values())
        cells = (cell for ms in own for cell in (f"{ms:.3g}", f"{theirs / ms:.1f}"))
        print_row(workload.__name__, f"{theirs:.3g}", *cells)


if __name__ == "__main__":
    main()
