# @package _global_
defaults:
  - /network: virtual

study:
  name: estimate
  title: A virtual station, estimated from its neighbours
  scenarios:
    surroundings: [neighbours, weather]  # weather only where the data has it
  select_by: mae

design:
  history: 1       # the regression's; the virtual station looks further back by itself
  horizon: 0
  ahead: 12        # 0 for a station that never revises an hour once it has passed
  complete: false  # any one neighbour is enough

protocol:
  daily: false

baselines:
  regression: {kind: ridge, penalties: [0]}
