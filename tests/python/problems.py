"""Small problems whose answers are known."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
C0 = 299_792_458


def decay(**training):
    """u' = -2u from u = 1, so u = exp(-2x)."""
    return {
        "problem": {
            "equation": "custom",
            "coordinates": ["x"],
            "fields": ["u"],
            "residuals": ["diff(u, x) + 2 * u"],
            "domain": {"coord_min": [0], "coord_max": [1]},
            "boundary": {"x_min": {"u": 1}},
        },
        "solver": {"network": {"width": 12, "depth": 1}},
        "training": training or {"steps": 220, "finish": {"type": "lm", "steps": 20}},
    }


def cavity():
    """A mode of a metal box, whose Hz is `mode`."""
    return {
        "problem": {
            "equation": "maxwell_te",
            "domain": {"coord_min": [0, 0], "coord_max": [1, 1], "duration": "5 ns"},
            "initial": {"Hz": "cos(pi*x) * cos(pi*y)"},
            "boundary": "pec",
        },
        "solver": {"cell": 0.02},
        "monitors": {
            "probes": [{"position": [0.21, 0.31], "field": "Hz"}],
            "snapshots": {"count": 2, "cells": [5, 4]},
        },
    }


def mode(x, y, t):
    return np.cos(np.pi * x) * np.cos(np.pi * y) * np.cos(np.pi * np.sqrt(2) * C0 * t)


def echoes():
    """A pulse, two probes, and a region of 2 by 2 cells between them."""
    source = {
        "field": "Ez",
        "position": [0.2, 0.5],
        "waveform": {"type": "ricker", "frequency": "400 MHz"},
    }
    return {
        "problem": {
            "equation": "maxwell_tm",
            "domain": {"coord_min": [0, 0], "coord_max": [1, 1], "duration": "10 ns"},
            "sources": [source],
            "boundary": "pec",
        },
        "solver": {"cell": 0.05, "precision": "float64", "courant": 0.9},
        "monitors": {
            "probes": [{"position": at, "field": "Ez"} for at in ([0.8, 0.3], [0.4, 0.8])],
            "snapshots": {"count": 0},
        },
        "design": {"region": {"min": [0.45, 0.45], "max": [0.55, 0.55]}},
    }


FREQUENCIES = np.linspace(1e9, 3e9, 20)


def resonance(centre):
    return 1 / (1 + 1j * (FREQUENCIES - centre) / 5e8)


def resonances():
    centres = np.linspace(1.5e9, 2.5e9, 40)[:, None]
    return {
        "data": {
            "inputs": centres,
            "labels": resonance(centres),
            "parameters": ["centre"],
            "frequencies": FREQUENCIES,
        },
        "solver": {"model": "gp"},
    }
