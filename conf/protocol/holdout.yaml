# @package _global_
# Scores on unseen time. Fillers learn from the training period and never look ahead.
protocol:
  name: holdout
  split: time
  measured_only: true

training:
  epochs: 200
  patience: 6
  bayesian_patience: 6
  scaling: standard
  start: unsaturated
  wind_as_vector: true
