# Burgers' equation, which steepens a sine into a shock about 0.01 wide.
problem:
  equation: custom
  coordinates: [x]
  fields: [u]
  constants: {nu: "0.01 / pi"}
  residuals: ["diff(u, t) + u * diff(u, x) - nu * diff(u, x, x)"]
  domain: {coord_min: [-1], coord_max: [1], duration: 1}
  initial: {u: "-sin(pi*x)"}
  boundary: {x_min: {u: 0}, x_max: {u: 0}}
