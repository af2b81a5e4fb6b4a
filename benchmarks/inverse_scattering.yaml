# MindElec's inverse scattering case. benchmarks/fdtd_accuracy.py gives it the measured traces.
problem:
  equation: maxwell_tm
  domain: {coord_min: [0.1, 0.1], coord_max: [0.9, 0.9], duration: 7.43 ns}
  sources:  # 1 A/m² on a cell of 1 cm²
    - &source
      field: Ez
      position: [0.2, 0.5]
      amplitude: -1e-4
      waveform: {type: gaussian, width: 0.357142857143 ns, delay: 1.607142857143 ns}
    - {<<: *source, position: [0.5, 0.2]}
    - {<<: *source, position: [0.8, 0.5]}
    - {<<: *source, position: [0.5, 0.8]}
  boundary: pml

solver: {type: fdtd, cell: 1 cm, courant: 0.9, steps: 350, shots: separate}

monitors:
  probes:
    - {position: [0.25, 0.25], field: Ez}
    - {position: [0.25, 0.5], field: Ez}
    - {position: [0.25, 0.75], field: Ez}
    - {position: [0.5, 0.25], field: Ez}
    - {position: [0.5, 0.75], field: Ez}
    - {position: [0.75, 0.25], field: Ez}
    - {position: [0.75, 0.5], field: Ez}
    - {position: [0.75, 0.75], field: Ez}

design:
  region: {min: [0.3, 0.3], max: [0.7, 0.7]}
