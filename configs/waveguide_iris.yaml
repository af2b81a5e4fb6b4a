# An inductive iris in WR-90, between two wave ports.
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, -20 mm], coord_max: [22.86 mm, 10.16 mm, 20 mm]}
  boundary: pec  # the ports open the faces that they cover
  materials:
    - {shape: {type: box, min: [0, 0, -1 mm], max: [5.43 mm, 10.16 mm, 1 mm]}, conductor: pec}
    - {shape: {type: box, min: [17.43 mm, 0, -1 mm], max: [22.86 mm, 10.16 mm, 1 mm]}, conductor: pec}
  ports:
    - {type: wave, min: [0, 0, -20 mm], max: [22.86 mm, 10.16 mm, -20 mm], direction: z}
    - {type: wave, min: [0, 0, 20 mm], max: [22.86 mm, 10.16 mm, 20 mm], direction: -z}
solver:
  frequencies: {min: 8.2 GHz, max: 12.4 GHz, count: 85}
