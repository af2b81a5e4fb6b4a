# One network for the cylinder of cylinder.yaml at every permittivity from 1 to 4.
problem:
  equation: maxwell_te
  frequency: 477.1345 MHz
  parameters:
    eps: {min: 1, max: 4}
  domain: {coord_min: [-0.6, -0.6], coord_max: [0.6, 0.6]}
  materials:
    - {shape: {type: circle, center: [0, 0], radius: 0.3}, permittivity: eps}
  sources:
    - {type: plane_wave, direction: x}
  boundary: pml

training: {max_seconds: 600}
