# @package networks
# Statistica's Automated Network Search: N1 to N20, drawn anew for each station and lead.
N:
  kind: search
  draws: 20
  smallest: 3
  largest: 11
  activations: [identity, logistic, tanh, exponential]
  output_activations: [identity, logistic, tanh, exponential]
  solver: {name: bfgs}
  training: ${training}
