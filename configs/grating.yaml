# A transmission grating of ridges on glass, lit from within the glass at 20°.
problem:
  equation: maxwell_tm
  domain: {coord_min: [-1 um, 0], coord_max: [1.6 um, 1 um]}
  materials:
    - {shape: {type: box, min: [-1 um, 0], max: [0, 1 um]}, permittivity: 2.1}
    - {shape: {type: box, min: [0, 0.3 um], max: [0.6 um, 0.7 um]}, permittivity: 4}
  sources:
    - {type: plane_wave, direction: [0.9397, 0.342], waveform: {type: ricker, frequency: 1 um}}
  boundary: {x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}

solver:
  frequencies: {min: 220 THz, max: 280 THz, count: 13}

monitors:
  spectra: {frequencies: 250 THz}
