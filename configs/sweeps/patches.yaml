# Simulates 32 patch antennas, and gathers their S-parameters into a dataset for a surrogate.
base: ../patch_design.yaml
set:
  design: null
sample:
  method: sobol
  count: 32
  keys:                             # Whole millimetres keep every edge on a node of the grid.
    problem.parameters.length.value: {min: 30 mm, max: 50 mm, step: 1 mm}
    problem.parameters.width.value: {min: 36 mm, max: 60 mm, step: 2 mm}
    problem.parameters.inset.value: {min: 1 mm, max: 14 mm, step: 1 mm}
slurm: {time: 10 min}
