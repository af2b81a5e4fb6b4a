# Finds a cylinder's permittivity from 24 probes around it. Their readings are Mie's series for a
# permittivity of 3.2, with noise of 2%; benchmarks/gallery.py --probes writes them.
problem:
  equation: maxwell_tm
  frequency: 477.1345 MHz
  unknowns:
    eps: {min: 1, max: 6, initial: 2}
  observations: {file: probes.csv, fields: [Ez_re, Ez_im]}
  domain: {coord_min: [-0.5, -0.5], coord_max: [0.5, 0.5]}
  materials:
    - {shape: {type: circle, center: [0, 0], radius: 0.2}, permittivity: eps}
  sources:
    - {type: plane_wave, direction: x}
  boundary: pml
