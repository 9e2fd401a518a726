# Groups further down may change what those above them set.
defaults:
  - _self_
  - runner: local
  - standard: who2021
  - data: auto
  - gaps: none
  - protocol: holdout
  - study: beijing

name: null     # by default the study's name, followed by the protocol's unless that is holdout
seed: 0
workers: null  # by default one for each core

# What to run. null leaves an axis to the study; `all` takes all there is.
grid:
  stations: null
  pollutants: null
  scenarios: null
  networks: null
  leads: null
