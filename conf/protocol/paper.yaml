# @package _global_
# As published, with MATLAB's defaults. A random split is not a forecast of unseen time.
protocol:
  name: paper
  split: random
  measured_only: false
  daily: true

training:
  epochs: 200
  patience: 6
  bayesian_patience: null
  scaling: symmetric
  start: nguyen_widrow
  wind_as_vector: false
