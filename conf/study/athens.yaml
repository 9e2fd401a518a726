# @package _global_
defaults:
  - /network: every_size
  - override /data: athens

study:
  name: athens
  title: >-
    Contributing towards Representative PM Data Coverage by Utilizing Artificial Neural Networks
  defaults:
    stations: [AGP]
    pollutants: [PM10, PM2.5]
  scenarios:
    PM: [neighbours]
    PM+T: [neighbours, daily temperature]
    PM+WS: [neighbours, daily wind_speed]
    PM+T+WS: [neighbours, daily temperature, daily wind_speed]
  starts: 10
  select_by: mae

design:
  history: 1
  horizon: 0

protocol:
  daily: false

baselines:
  regression: {kind: ridge, penalties: [0]}
