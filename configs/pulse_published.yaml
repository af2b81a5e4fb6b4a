# The problem of pulse.yaml, solved by the recipe that MindElec published for it. It is the speed
# benchmark: one step is 5.74e10 floating-point operations. To solve the problem, use pulse.yaml.
problem:
  equation: maxwell_te
  domain: {coord_min: [0.0, 0.0], coord_max: [1.0, 1.0], duration: 4 ns}
  sources:
    - field: Hz
      position: [0.4975, 0.4975]
      sigma: 2.5 mm
      waveform: {type: gaussian, max_frequency: 1 GHz}
  boundary: mur2

solver:
  type: pinn
  network:
    type: multiscale
    scales: [10, 20, 40, 80]
    width: 64
    depth: 5
    activation: sine
    skip: true
  input_scale: [1, 1, 2.5e8]
  output_scale: [37.67303, 37.67303, 0.1]
  source_terms: false
  initial_condition: penalty
  walls: plain
  gauss_law: false
  sampling: discs
  points: {interior: 8192, sources: 8192, walls: 8192, initial: 8192, initial_sources: 8192}
  loss: smooth_l1
  loss_weights: learned

training:
  seed: 1
  steps: 48000  # 6,000 epochs of 8 steps
  optimizer: {type: adam}
  learning_rate: 0.002
  schedule: {warmup_steps: 0, milestones: [16000, 32000, 40000], factor: 0.1}

evaluation: {reference: free_space}
