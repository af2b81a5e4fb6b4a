"""What a run has written, read back."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._wording import reworded

PAIRS_OF_PARTS = (
    "sparameters/values",
    "spectra/values",
    "far_field/field",
    "diffraction/amplitude",
    "sparameters/input_impedance",
)
_LISTS_OF_NAMES = ("fields", "shots", "traces/columns")
_ABOUT_THE_FILE = ("format", "format_version", "poynting_version")


@dataclass(frozen=True, eq=False)
class Summary:
    """A finished run, as its summary.json has it, with the arrays of a simulation or a design."""

    output: Path
    steps: int
    seconds: float
    #: Relative L2 errors by field, where there is a reference.
    errors: dict[str, float] = field(default_factory=dict)
    #: The constants that training fitted.
    unknowns: dict[str, float] = field(default_factory=dict)
    #: The dimensions that `optimize` chose.
    design: dict[str, float] = field(default_factory=dict)
    #: Reasons to doubt the result.
    warnings: list[str] = field(default_factory=list)
    #: The rest of summary.json, such as "loss", "verdict" and "step_ms".
    figures: dict[str, Any] = field(default_factory=dict, repr=False)
    #: The datasets of fields.h5 or design.h5, by their names there.
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    #: The relative L2 error of the worst field, as estimated without a reference.
    estimated_error: float | None = None

    @property
    def failed_checks(self) -> list[str]:
        """Why the result must not be trusted; a program would end with status 3 for these."""
        return [reworded(each) for each in self.figures.get("verdict", {}).get("failed_checks", [])]


def stored_summary(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "summary.json").read_bytes()))


def read_summary(folder: Path) -> Summary:
    figures = stored_summary(folder)
    figures["warnings"] = [reworded(each) for each in figures["warnings"]]
    own = {each.name: figures.pop(each.name) for each in fields(Summary) if each.name in figures}
    return Summary(output=folder, **own, figures=figures, arrays=_read_arrays(folder))


def _read_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    for file in (folder / "fields.h5", folder / "design.h5"):
        if file.exists():
            contents = _core.read_hdf5(file)
            # Each is let go as it is copied, since a file may hold gigabytes.
            names = [name for name in contents if name not in _ABOUT_THE_FILE]
            return {name: _as_array(name, contents.pop(name)) for name in names}
    for file in folder.glob("sparameters.s[0-9]*p"):
        parts = zip(("frequency", "impedance", "values"), _core.read_touchstone(file), strict=True)
        return {f"sparameters/{name}": part.view().copy() for name, part in parts}
    return {}


def _as_array(name: str, stored: _core.Tensor | list[int] | float | str) -> NDArray[Any]:
    if isinstance(stored, str) and name in _LISTS_OF_NAMES:
        return np.array(stored.split(","))
    if not isinstance(stored, _core.Tensor):
        return np.array(stored)
    values = stored.view().copy()
    if name in PAIRS_OF_PARTS:
        return values.view(np.result_type(values, np.complex64))[..., 0]
    return values
