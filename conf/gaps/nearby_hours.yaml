# One of the three methods of `paper`, alone.
defaults:
  - paper
  - _self_

steps: [nearby_hours]
