# A notch filter on FR-4, from the files that a factory would get: a capacitor in series with a
# shorted stub, across a line of 50 ohms.
problem:
  equation: maxwell_3d
  board:
    folder: notch
    ports: [J1, J2]
    parts: {C1: 1 pF}

solver:
  frequencies: {min: 0.5 GHz, max: 4 GHz, count: 351}
