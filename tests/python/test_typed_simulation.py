"""fdtd.solve, fdtd.Simulator and design.solve, on problems that are built in code."""

import os
import signal
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from problems import echoes, mode

import poynting
from poynting import InputError, SolverCallbacks, design, fdtd, physics
from poynting.physics import Boundaries, Box, Domain, MaxwellProblem

WHOLE = Box([-1, -1], [2, 2])
PROBE = fdtd.Options(cell=0.02, monitors=fdtd.Monitors(probes=[fdtd.Probe([0.21, 0.31], "Hz")]))


def cavity(**changes):
    problem = MaxwellProblem(
        equation="te",
        domain=Domain([0, 0], [1, 1], duration=5e-9),
        boundary=Boundaries("pec"),
        initial={"Hz": lambda at: poynting.cos(np.pi * at("x")) * at("cos(pi*y)")},
    )
    return replace(problem, **changes)


def simulator(waveform=None):
    """That of the config `echoes`."""
    source = physics.Current("Ez", [0.2, 0.5], waveform=waveform or physics.Ricker(4e8))
    domain = Domain([0, 0], [1, 1], duration=10e-9)
    problem = cavity(equation="tm", domain=domain, initial={}, sources=[source])
    monitors = fdtd.Monitors(probes=[fdtd.Probe(at, "Ez") for at in ([0.8, 0.3], [0.4, 0.8])])
    options = fdtd.Options(cell=0.05, precision="float64", courant=0.9, monitors=monitors)
    region = fdtd.DesignRegion([0.45, 0.45], [0.55, 0.55], bounds=fdtd.Range(1, 4))
    return fdtd.Simulator(problem, options, region)


def test_a_cavitys_mode_comes_back_as_arrays_and_nothing_is_written():
    result = fdtd.solve(cavity(), PROBE)
    assert result.passed and result.fields == ["Ex", "Ey", "Hz"]
    assert result.trace("probe 1 Hz") == pytest.approx(mode(0.21, 0.31, result.times), abs=2e-3)
    assert result.grid.cells == (50, 50, 1) and result.grid == fdtd.check(cavity(), PROBE).grid
    assert list(Path().iterdir()) == []
    with pytest.raises(InputError, match="no dataset 'flux/values'; it has .*traces/values"):
        result["flux/values"]


@pytest.mark.parametrize(
    "permittivity", [4, "2 + 2", lambda at: 4, lambda at: np.full(at("x").shape, 4.0)]
)
def test_a_permittivity_of_four_halves_the_frequency(permittivity):
    result = fdtd.solve(cavity(materials=[physics.Dielectric(WHOLE, permittivity)]), PROBE)
    assert result.trace("probe 1 Hz") == pytest.approx(mode(0.21, 0.31, result.times / 2), abs=2e-3)


def test_a_custom_monitor_finds_the_peak_of_a_mode():
    def peak(so_far, times, fields):
        now = abs(fields).max(axis=0)
        return now if so_far is None else np.maximum(so_far, now)

    monitors = fdtd.Monitors(custom=[fdtd.CustomMonitor("peak", peak, fields=["Hz"], cells=[5, 5])])
    result = fdtd.solve(cavity(), replace(PROBE, monitors=monitors))
    x = np.linspace(0.1, 0.9, 5)
    exact = abs(mode(x[:, None], x, 0))
    assert result["custom/peak/values"][0, :, :, 0] == pytest.approx(exact, abs=2e-3)


def test_a_function_serves_as_a_waveform():
    def ricker(t):
        s = np.pi * 4e8 * t - 4.2
        return (1 - 2 * s**2) * np.exp(-(s**2))

    expected = poynting.Simulator(echoes()).traces(amplitudes=[1.0]).numpy()
    for waveform in (ricker, physics.Ricker(4e8)):
        traces = simulator(waveform).traces(amplitudes=[1.0]).numpy()
        assert abs(traces - expected).max() < 1e-5 * abs(expected).max()


def test_pytorch_gets_the_gradient_that_finite_differences_give(torch):
    simulate = poynting.as_torch(simulator())
    cells = torch.full((2, 2), 2.0, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: (simulate(permittivity=x) ** 2).mean(), cells)


def test_a_simulator_describes_itself_and_gives_whole_results():
    given, cells = simulator(), np.full((2, 2), 3.0)
    assert given.columns == ["probe 1 Ez", "probe 2 Ez"]
    assert given.region.min[:2] == pytest.approx([0.45, 0.45])
    traces = given.traces(permittivity=cells)
    assert given.solve(permittivity=cells).traces == pytest.approx(traces.numpy())
    # The equations are linear.
    twice = given.phasors(given.traces(permittivity=cells, amplitudes=[2.0]), [4e8]).numpy()
    assert twice == pytest.approx(2 * given.phasors(traces, np.array([4e8])).numpy())


def test_a_design_recovers_a_permittivity_from_its_traces():
    given, hidden = simulator(), np.array([[2.0, 2.5], [1.5, 2.0]])
    options = design.TopologyOptions(traces=given.traces(permittivity=hidden), smoothing=0)
    assert design.solve(given, options).values == pytest.approx(hidden, abs=0.02)


def loaded_port(values):
    """A port with a resistor across the same gap, so S11 = (R - 50) / (R + 50)."""
    plates = [physics.PerfectConductor(Box([3e-3, 4e-3, z], [5e-3, 4e-3, z])) for z in (3e-3, 4e-3)]
    port, load = [([x, 4e-3, 3e-3], [x, 4e-3, 4e-3], [0, 0, 1]) for x in (3e-3, 4e-3)]
    return MaxwellProblem(
        domain=Domain([0, 0, 0], [8e-3] * 3, duration=3e-9),
        boundary=Boundaries("mur1"),
        materials=plates,
        ports=[physics.LumpedPort(*port, waveform=physics.Gaussian(max_frequency=3e9))],
        elements=[physics.LumpedElement(*load, resistance=values["R"])],
    )


def test_a_resistor_reflects_as_circuit_theory_says_and_a_search_matches_it():
    options = fdtd.Options(cell=1e-3, frequencies=np.linspace(1e8, 2e8, 8))
    result = fdtd.solve(loaded_port({"R": 150}), options)
    assert result.sparameters[:, 0, 0] == pytest.approx(0.5, abs=0.03)
    search = design.SearchOptions([design.Limit(below=-25)])
    found = design.solve(
        [physics.SweptParameter("R", 20, 200)],
        loaded_port,
        design.DimensionOptions(search=search, simulation=options, training_steps=100),
    )
    assert abs(found.design["R"] - 50) / (found.design["R"] + 50) < 10 ** (-25 / 20)


def test_every_kind_of_shape_medium_and_waveform_is_understood():
    centre = [0.5, 0.5, 0.5]
    ball, rod = physics.Sphere(centre, 0.2), physics.Cylinder(centre, 0.1, 0.5, "x")
    wedge = physics.Polygon(np.array([[0.3, 0.3], [0.7, 0.3], [0.3, 0.7]]), range=[0.3, 0.6])
    shape = physics.Difference([physics.Union([ball, rod]), physics.Intersection([ball, wedge])])
    poles = {"drude": [physics.Drude(1e8, 1e7)], "lorentz": [physics.Lorentz(1, 5e8, 1e7)]}
    waveforms = [
        physics.Modulated(3e8, bandwidth=2e8),
        physics.Continuous(3e8),
        physics.Tabulated(np.array([0, 1e-8, 2e-8]), [0, 1, 0]),
    ]
    problem = MaxwellProblem(
        domain=Domain([0, 0, 0], [1, 1, 1], duration=5e-8),
        boundary=Boundaries("pml", z_min="pec"),
        materials=[
            physics.Dielectric(shape, 2, **poles),
            physics.ResistiveSheet(Box([0.2, 0.2, 0.2], [0.8, 0.8, 0.2]), 377),
        ],
        sources=[physics.Current("Ez", [0.2, 0.5, 0.8], waveform=each) for each in waveforms],
    )
    monitors = fdtd.Monitors(
        snapshots=fdtd.Snapshots(count=2), spectra=fdtd.Spectra(), far_field=fdtd.FarField(step=30)
    )
    options = fdtd.Options(cell=[0.05, 0.05, 0.1], frequencies=[3e8], monitors=monitors)
    grid = fdtd.check(replace(problem, sources=problem.sources[:1]), options).grid
    assert grid.cells == (20, 20, 10) and grid.absorber_cells[2][0] == 0
    problem.sources[2].sigma = -1
    with pytest.raises(InputError, match=r"^problem\.sources\[2\]\.sigma"):
        physics.validate(problem)


def test_ctrl_c_stops_a_simulation():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        fdtd.solve(cavity(domain=Domain([0, 0], [1, 1], duration=1e-3)), fdtd.Options(cell=0.01))


def test_a_warning_names_the_option_in_the_result_and_in_the_log(caplog):
    source = physics.Current("Hz", [0.3, 0.4], waveform=physics.Ricker(1e9))
    result = fdtd.solve(cavity(initial={}, sources=[source]), replace(PROBE, cell=0.05))
    message = next(each.message for each in result.diagnostics if each.key == "solver.cell")
    assert "make options.cell smaller" in message
    assert message in caplog.messages


def test_a_stopped_run_says_why_it_has_no_arrays():
    options = replace(PROBE, steps=10**5, callbacks=SolverCallbacks(should_stop=lambda: True))
    with pytest.raises(InputError, match="status interrupted"):
        fdtd.solve(cavity(), options).trace("probe 1 Hz")


def test_an_exception_in_a_waveform_or_a_monitor_comes_through():
    with pytest.raises(ZeroDivisionError):
        simulator(lambda t: 1 // 0)
    monitors = fdtd.Monitors(custom=[fdtd.CustomMonitor("mine", lambda *_: 1 // 0)])
    with pytest.raises(ZeroDivisionError):
        fdtd.solve(cavity(), replace(PROBE, monitors=monitors))


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"cell": -1}, InputError, r"^options\.cell"),
        ({"cell": "2 cm"}, TypeError, r"^options\.cell is '2 cm', but must be a number, a list"),
        ({"cell": [1] * 4}, InputError, r"^options\.cell has 4 values, but must have 1 to 3"),
        (
            {"monitors": fdtd.Monitors(probes=[fdtd.Probe([2, 0.5])])},
            InputError,
            r"^options\.monitors\.probes\[0\]\.position",
        ),
    ],
)
def test_a_faulty_option_is_named_as_it_was_written(changes, kind, message):
    with pytest.raises(kind, match=message):
        fdtd.solve(cavity(), replace(PROBE, **changes))


def glass(**changes):
    """It fills x > 0, between periodic faces."""
    problem = MaxwellProblem(
        equation="tm",
        domain=Domain([-0.02, 0], [0.02, 0.002], duration=2e-9),
        boundary=Boundaries("periodic", x_min="pml", x_max="pml"),
        materials=[physics.Dielectric(Box([0, -1], [1, 1]), permittivity=2.25)],
        sources=[physics.PlaneWave([0.8, 0.6], waveform=physics.Ricker(1e10))],
    )
    return replace(problem, **changes)


def test_an_oblique_wave_has_fresnels_reflection_in_a_run_and_in_a_simulator():
    expected = (0.8 - np.sqrt(1.89)) / (0.8 + np.sqrt(1.89))
    options = fdtd.Options(cell=5e-4, frequencies=[1e10])
    found = fdtd.solve(glass(), options).phasors("diffraction/amplitude")
    assert found[0, 0, 0, 0] == pytest.approx(expected, abs=3e-3)
    grating = fdtd.Simulator(glass(), options, fdtd.DesignRegion([0, 0], [0.002, 0.002]))
    powers = grating.diffraction(grating.traces(permittivity=np.full((4, 4), 2.25)), [1e10])
    assert grating.orders == [(0, 0)]
    assert np.asarray(powers)[0, 0, 0] == pytest.approx(expected**2, abs=3e-3)


@pytest.mark.parametrize("solver", [poynting.pinn, poynting.waves])
def test_only_fdtd_takes_phase_shifts_sheets_and_beams(solver):
    pulse = physics.Ricker(1e10)
    point = physics.Current("Ez", [-0.01, 0], sigma=1e-3, waveform=pulse)
    for problem in (
        glass(),
        glass(sources=[point], wave_vector=[0, 100]),
        glass(sources=[physics.UniformCurrent("Ez", [-0.01, 0], [-0.01, 0.002], waveform=pulse)]),
        glass(sources=[physics.GaussianBeam([0, 0], [1, 0], 0.03, waveform=pulse)]),
    ):
        fdtd.check(problem, fdtd.Options(cell=5e-4, frequencies=[1e10]))
        with pytest.raises(InputError, match=r"only (for )?FDTD"):
            solver.solve(problem)
