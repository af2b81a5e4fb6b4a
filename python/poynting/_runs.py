"""Training, simulation and design: what the programs of those names do."""

import itertools
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from . import _core
from ._config import ARRAY_FILES, Config, Overrides, PathLike, Translation
from ._core import InputError, RunError
from ._operands import precision
from ._summary import Summary, read_summary, stored_summary
from ._tensor import Tensor, wrap
from ._wording import reworded, rewording_errors

_log = logging.getLogger("poynting")

Residuals: TypeAlias = Callable[[Callable[[str], Tensor]], Tensor | Sequence[Tensor]]


@dataclass(frozen=True)
class Progress:
    """How far a run has come. In a simulation, `loss` is the energy as a share of its peak."""

    step: int
    loss: float
    seconds: float
    seconds_left: float


Watcher: TypeAlias = Callable[[Progress], object] | None


class Request:
    """One run and its folder. The extension reads the public attributes."""

    def __init__(
        self,
        kind: str,
        config: Config | None,
        overrides: Overrides,
        output: PathLike | None,
        device: str,
        overwrite: bool,
        progress: Watcher,
    ) -> None:
        if progress is not None and not callable(progress):
            raise TypeError("progress must be a function that takes a Progress")
        if output == "":
            raise InputError("output is empty; leave it out to get a new folder under runs/")
        self.progress = None if progress is None else lambda *now: progress(Progress(*now))
        self.device, self.overwrite = str(device), bool(overwrite)
        self._kind, self._config, self._changes = kind, config, overrides
        self._wanted_output = output

    def tell(self, message: str) -> None:
        text = message.removeprefix("Warning: ")
        _log.log(logging.INFO if text == message else logging.WARNING, "%s", reworded(text))

    def run(self, solve: Callable[["Request"], BaseException | None]) -> Summary:
        wanted = self._wanted_output
        was_there = wanted is not None and Path(wanted).exists()
        self.output = self._new_folder() if wanted is None else Path(wanted)
        inputs = self.output / "inputs"
        new_files: list[Path] = []
        try:
            config = Translation(self._config, self._changes, inputs)
            self.file, self.text, self.overrides = config.file, config.text, config.overrides
            new_files = [file for file in config.arrays if not file.exists()]
            config.write_arrays()
            with rewording_errors():
                stopped_by = solve(self)
            if self.overwrite:
                new_files = list(inputs.glob(ARRAY_FILES))
        finally:
            self._remove_unused(new_files, was_there)
        self._require_finished(stopped_by)
        return read_summary(self.output)

    def _new_folder(self) -> Path:
        """Named as the programs name theirs, but before the run, as the arrays go there."""
        stem = Path(self._config).stem if isinstance(self._config, str | Path) else self._kind
        name = f"{stem[:100]}-{time.strftime('%Y%m%d-%H%M%S')}"
        attempts = itertools.count(2)
        folder = Path("runs", name)
        try:
            folder.parent.mkdir(exist_ok=True)
            while True:
                with suppress(FileExistsError):
                    folder.mkdir()
                    return folder
                folder = Path("runs", f"{name}-{next(attempts)}")
        except OSError as error:
            raise RunError(f"{folder}: cannot be made: {error.strerror}; give output") from error

    def _remove_unused(self, arrays: list[Path], keeps_folder: bool) -> None:
        """A refused run leaves nothing behind, and a replaced one no arrays."""
        resolved = self.output / "config.yaml"
        used = resolved.read_bytes() if arrays and resolved.is_file() else b""
        for file in arrays:
            if file.name.encode() not in used:
                with suppress(OSError):
                    file.unlink()
        with suppress(OSError):
            if arrays:
                (self.output / "inputs").rmdir()
        with suppress(OSError):
            if not keeps_folder:
                self.output.rmdir()

    def _require_finished(self, stopped_by: BaseException | None) -> None:
        stored = stored_summary(self.output)
        if stopped_by is not None:
            can_resume = (
                stored["status"] == "interrupted" and (self.output / "checkpoint.h5").exists()
            )
            advice = "; go on with resume=True and that output" if can_resume else ""
            _log.warning("The run in %s ended at step %d%s", self.output, stored["steps"], advice)
            raise stopped_by
        if stored["status"] == "diverged":
            advice = (
                "start again with a lower training.learning_rate"
                if self._kind == "train"
                else "keep materials away from mur2 walls, and dispersive ones from a PML"
            )
            raise RunError(f"{self.output}: the run diverged at step {stored['steps']}; {advice}")


def _traced(residuals: Residuals) -> Callable[[Callable[[str], _core.Tensor]], list[_core.Tensor]]:
    def call(formulas: Callable[[str], _core.Tensor]) -> list[_core.Tensor]:
        def at(formula: str) -> Tensor:
            column = formulas(str(formula))
            precision.set(column.dtype())
            return wrap(column)

        before = precision.set("float64")
        try:
            result = residuals(at)
        finally:
            precision.reset(before)
        columns = result if isinstance(result, Sequence) else [result]
        if not all(isinstance(each, Tensor) for each in columns):
            raise TypeError("residuals must return a Tensor, or a list of them")
        return [each._handle for each in columns]

    return call


def train(
    config: Config | None = None,
    *,
    overrides: Overrides = None,
    output: PathLike | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    progress: Watcher = None,
    residuals: Residuals | None = None,
) -> Summary:
    """Trains a PINN or a surrogate, as maxwell_train does.

    `config` is a dict or a YAML file, and `overrides` changes it: {"training.steps": 100}. The run
    is written to `output`, by default a new folder under runs/. `progress` is called after each
    step. Ctrl-C, or an exception in `progress`, is raised once the run has been saved.

    For `equation: custom`, `residuals(at)` gives residuals beyond the config's, where
    `at("diff(u, x)")` is any formula as a column with a row for each point.
    """
    request = Request("train", config, overrides, output, device, overwrite, progress)
    traced = None if residuals is None else _traced(residuals)
    return request.run(lambda ready: _core.train(ready, bool(resume), traced))


def simulate(
    config: Config | None = None,
    *,
    overrides: Overrides = None,
    output: PathLike | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    progress: Watcher = None,
) -> Summary:
    """Runs FDTD, as maxwell_simulate does. The arguments are those of `train`."""
    request = Request("simulate", config, overrides, output, device, overwrite, progress)
    return request.run(lambda ready: _core.simulate(ready, bool(resume)))


def optimize(
    config: Config,
    *,
    overrides: Overrides = None,
    output: PathLike | None = None,
    device: str = "cpu",
    overwrite: bool = False,
    progress: Watcher = None,
) -> Summary:
    """Designs a material or dimensions, as maxwell_optimize does. See `train` for the arguments."""
    request = Request("optimize", config, overrides, output, device, overwrite, progress)
    return request.run(_core.optimize)
