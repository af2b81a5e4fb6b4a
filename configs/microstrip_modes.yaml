# The impedance, effective permittivity and loss of a copper microstrip line on FR-4.
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, -15 mm, 0], coord_max: [10 mm, 15 mm, 15 mm]}
  boundary: {x_min: pml, x_max: pml, y_min: pml, y_max: pml, z_min: pec, z_max: pml}
  materials:
    - {shape: {type: box, min: [0, -15 mm, 0], max: [10 mm, 15 mm, 0.8 mm]}, permittivity: 4.4, loss_tangent: 0.02}
    - {shape: {type: box, min: [0, -0.75 mm, 0.8 mm], max: [10 mm, 0.75 mm, 0.835 mm]}, conductivity: 58 MS/m}
  ports:
    - {type: wave, min: [0, -15 mm, 0], max: [0, 15 mm, 15 mm], direction: x}
solver:
  type: modes
  frequencies: {min: 1 GHz, max: 9 GHz, count: 41}
