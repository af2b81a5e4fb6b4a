# The low-pass filter of Sheen, Ali, Abouzahra and Kong (1990), on their grid, with three cells of air
# around it.
problem:
  equation: maxwell_3d
  domain:
    coord_min: [-1.2192 mm, -1.2699 mm, -0.795 mm]
    coord_max: [21.5392 mm, 20.7417 mm, 1.59 mm]
    duration: 4 ns
  materials:
    - {shape: {type: box, min: [0, 0, 0], max: [20.32 mm, 19.4718 mm, 0.795 mm]}, permittivity: 2.2}
    - {shape: {type: box, min: [0, 0, 0], max: [20.32 mm, 19.4718 mm, 0]}, conductor: pec}
    - conductor: pec
      shape:
        type: union
        shapes:
          - {type: box, min: [5.69 mm, 0, 0.795 mm], max: [8.13 mm, 8.466 mm, 0.795 mm]}
          - {type: box, min: [0, 8.466 mm, 0.795 mm], max: [20.32 mm, 11.006 mm, 0.795 mm]}
          - {type: box, min: [12.19 mm, 11.006 mm, 0.795 mm], max: [14.63 mm, 19.4718 mm, 0.795 mm]}
  ports:
    - {min: [5.69 mm, 0, 0], max: [8.13 mm, 0, 0.795 mm], direction: z, impedance: 50}
    - {min: [12.19 mm, 19.4718 mm, 0], max: [14.63 mm, 19.4718 mm, 0.795 mm], direction: z, impedance: 50}
  boundary: pml

solver:
  type: fdtd
  cell: [0.4064 mm, 0.4233 mm, 0.265 mm]
  pml_cells: 8
  frequencies: {min: 0.1 GHz, max: 20 GHz, count: 400}
  stop_below: 1e-8
