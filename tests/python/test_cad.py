"""Shapes and boards from files."""

import numpy as np
import pytest
from problems import ROOT

import poynting
from poynting import cad, physics


def problem_with(shape):
    return physics.MaxwellProblem(
        domain=physics.Domain([-5, -5, -5], [5, 5, 5], 1e-8),
        boundary=physics.Boundaries("pec"),
        materials=[physics.PerfectConductor(shape)],
        initial={"Ez": "x"},
    )


def test_pixels_come_back_from_stl_and_gdsii(tmp_path):
    pixels = physics.Pixels([0, 0, 0], [3e-6, 2e-6, 1e-6], np.array([[1, 1], [1, 0], [1, 1]]) > 0)
    cad.write_stl(tmp_path / "a.stl", pixels, 1e-6)
    mesh = cad.read_mesh(tmp_path / "a.stl", 1)
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(5)
    turned = physics.Transformed([mesh], rotate=physics.Rotation(30, "x"), move=[1, 0, 0])
    physics.validate(problem_with(physics.Coarse([turned], 0.5)))
    with pytest.raises(poynting.InputError, match="is a mesh with a hole"):
        physics.validate(problem_with(physics.TriangleMesh(mesh.vertices, mesh.triangles[1:])))
    cad.write_gdsii(tmp_path / "a.gds", pixels)
    ((x, y),) = (outline.T * 1e6 for outline in cad.read_gdsii(tmp_path / "a.gds").outlines)
    assert (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2 == pytest.approx(5)


def test_a_board_becomes_a_problem():
    problem = cad.board_problem(
        ROOT / "configs/notch",
        [cad.BoardPort("J1"), cad.BoardPort([0.129, -0.096], impedance=75)],
        [cad.BoardPart("C1", capacitance=1e-12)],
        [cad.StackLayer(35e-6), cad.StackLayer(1e-3, 3.0, 0.01), cad.StackLayer(35e-6)],
    )
    assert problem.ports[1].min == pytest.approx([0.129, -0.09675, 35e-6])
    assert problem.ports[1].impedance == 75
    assert problem.elements[0].capacitance == 1e-12
    assert problem.materials[0].permittivity == 3
    problem.domain.duration = 1e-9
    physics.validate(problem)
