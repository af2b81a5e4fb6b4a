# maxwell_optimize shapes a slab of glass and air so that it focuses a plane wave on a probe.
problem:
  equation: maxwell_tm
  domain: {coord_min: [0, -2.4 um], coord_max: [4.8 um, 2.4 um], duration: 400 fs}
  sources:
    - type: plane_wave
      direction: x
      waveform: {type: modulated, frequency: 200 THz, bandwidth: 160 THz}
  boundary: pml

solver: {type: fdtd, cell: 40 nm}

monitors:
  probes: [{position: [3.6 um, 0], field: Ez}]
  spectra: {frequencies: 200 THz}

design:
  region: {min: [0.8 um, -2 um], max: [2 um, 2 um]}
  bounds: {min: 1, max: 4}
  filter_radius: 160 nm
  projection: {}
  goals: [{probe: 1, frequencies: [190 THz, 200 THz, 210 THz], aim: maximize}]
  iterations: 80
