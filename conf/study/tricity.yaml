# @package _global_
defaults:
  - /network: automated_search
  - override /standard: poland2012

study:
  name: tricity
  title: >-
    Application of Artificial Neural Networks in the Prediction of PM10 Levels in the Winter
    Months: A Case Study in the Tricity Agglomeration, Poland
  defaults:
    pollutants: [PM10]
    scenarios: [weather]
  scenarios:
    weather: [pollutant, temperature, humidity, pressure, wind_speed]
    alone: [pollutant]
  keep: 5

design:
  history: 1
  horizon: 6
  per_lead: true
  months: [12, 1, 2]

protocol:
  daily: false

# Statistica's, under both protocols. The output activations need targets between 0 and 1.
training:
  scaling: unit
  start: unsaturated
  patience: 20
  least_gain: 2.0e-6  # 1e-7 a cycle over that window

baselines:
  persistence: {kind: persistence}
  ridge: {kind: ridge}
