# One of the three methods of `paper`, alone.
defaults:
  - paper
  - _self_

steps: [upwind_neighbour]
