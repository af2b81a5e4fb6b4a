# Turns the first mode of a silicon guide into the second, with no feature under 100 nm.
problem:
  equation: maxwell_tm
  domain: {coord_min: [-1.1 um, -1.1 um], coord_max: [1.1 um, 1.1 um], duration: 300 fs}
  boundary: pml
  materials:
    - {shape: {type: box, min: [-1.1 um, -1.1 um], max: [1.1 um, 1.1 um]}, permittivity: 2.25}
    - {shape: {type: box, min: [-1.1 um, -0.2 um], max: [1.1 um, 0.2 um]}, permittivity: 12.25}
  ports:
    - {type: wave, min: [-1.1 um, -0.9 um], max: [-1.1 um, 0.9 um], direction: x}
    - {type: wave, min: [1.1 um, -0.9 um], max: [1.1 um, 0.9 um], direction: -x, modes: 2}
solver:
  frequencies: &band {min: 230.61 THz, max: 237.93 THz, count: 5}  # 1,300 to 1,260 nm
design:
  region: {min: [-0.8 um, -0.8 um], max: [0.8 um, 0.8 um]}
  bounds: {min: 2.25, max: 12.25}
  min_feature: 100 nm
  goals:
    - {s: [3, 1], above: -0.12 dB, frequencies: *band}
    - {s: [1, 1], below: -35 dB, frequencies: *band}
  iterations: 280
