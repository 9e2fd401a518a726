# A Gaussian model of all series over time, corrected by a small network.
method: learned
causal: false
steps: 8000  # the most training steps for the network; 0 leaves it out
seed: 0
