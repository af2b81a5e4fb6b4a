"""Pulse problems that differ in position, shape, scale, bandwidth and kind of source."""

from __future__ import annotations

from dataclasses import replace

from grid_reference import Point, Problem, Source

_source = Source.from_max_frequency


def _unit_box(*sources: Source, duration: float = 4e-9) -> Problem:
    return Problem((0.0, 0.0), (1.0, 1.0), duration, sources)


def _pulse_at(position: Point) -> Problem:
    return _unit_box(_source("Hz", position, 2.5e-3, 1e9))


def _scaled(problem: Problem, factor: float) -> Problem:
    """`problem` with every length and time multiplied by `factor`; amplitudes stay."""

    def point(p: Point) -> Point:
        return p[0] * factor, p[1] * factor

    sources = tuple(
        replace(
            source,
            position=point(source.position),
            sigma=source.sigma * factor,
            width=source.width * factor,
            delay=source.delay * factor,
        )
        for source in problem.sources
    )
    low, high = point(problem.coord_min), point(problem.coord_max)
    return Problem(low, high, problem.duration * factor, sources)


CASES: dict[str, Problem] = {
    "pulse": _pulse_at((0.4975, 0.4975)),
    "off_centre": _pulse_at((0.3, 0.65)),
    "near_wall": _pulse_at((0.12, 0.2)),
    "five_wavelengths": _unit_box(_source("Hz", (0.62, 0.41), 4e-3, 1.5e9)),
    "five_and_long": _unit_box(_source("Hz", (0.25, 0.7), 1e-3, 1.5e9), duration=6e-9),
    "in_a_corner": _unit_box(_source("Hz", (0.05, 0.06), 5e-3, 1.5e9), duration=5e-9),
    "thin": Problem((0.0, 0.0), (1.5, 0.3), 6e-9, (_source("Hz", (0.3, 0.1), 2.5e-3, 1e9),)),
    "oblong": Problem((-2.0, 3.0), (-0.4, 3.8), 5.5e-9, (_source("Hz", (-1.5, 3.3), 1e-2, 0.9e9),)),
    "micro": _scaled(_pulse_at((0.4, 0.55)), 1e-6),
    "slow_wide": _unit_box(_source("Hz", (0.7, 0.4), 3e-2, 0.4e9), duration=10e-9),
    "low_frequency": _unit_box(_source("Hz", (0.3, 0.6), 1e-2, 1e8), duration=40e-9),
    "two_sources": _unit_box(
        _source("Hz", (0.3, 0.4), 2.5e-3, 1e9),
        _source("Hz", (0.7, 0.6), 5e-3, 0.8e9, amplitude=-0.7),
    ),
    "four_sources": _unit_box(
        *(_source("Hz", at, 4e-3, 1e9) for at in [(0.2, 0.3), (0.7, 0.2), (0.5, 0.6), (0.8, 0.8)])
    ),
    "in_plane": _unit_box(_source("Ey", (0.45, 0.55), 2.5e-3, 1e9)),
}


def _number(value: float) -> str:
    """Fifteen digits, always with a point: YAML 1.1 reads `1e-06` as a string."""
    mantissa, e, exponent = f"{value:.15g}".partition("e")
    return mantissa + ("" if "." in mantissa else ".0") + e + exponent


def _pair(point: Point) -> str:
    return f"[{_number(point[0])}, {_number(point[1])}]"


def problem_yaml(problem: Problem) -> str:
    """The `problem:` section of a configuration file, in SI units."""
    lines = [
        "problem:",
        "  equation: maxwell_te",
        "  domain:",
        f"    coord_min: {_pair(problem.coord_min)}",
        f"    coord_max: {_pair(problem.coord_max)}",
        f"    duration: {_number(problem.duration)}",
        "  sources:",
    ]
    for source in problem.sources:
        width, delay = _number(source.width), _number(source.delay)
        lines += [
            f"    - field: {source.field}",
            f"      position: {_pair(source.position)}",
            f"      sigma: {_number(source.sigma)}",
            f"      amplitude: {_number(source.amplitude)}",
            f"      waveform: {{type: gaussian, width: {width}, delay: {delay}}}",
        ]
    return "\n".join([*lines, "  boundary: mur2", ""])
