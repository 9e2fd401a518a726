# @package networks
# H1 to H40: one tanh layer of each size.
H:
  kind: search
  smallest: 1
  largest: 40
  solver: {name: lm}
  training: ${training}
