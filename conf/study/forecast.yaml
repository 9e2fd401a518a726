# @package _global_
defaults:
  - /network: pooled
  - override /gaps: linear  # for the baselines; the pooled network reads measured values only

study:
  name: forecast
  title: A forecast for every station and pollutant
  scenarios:  # ridge's inputs; the pooled network takes every series
    local: [pollutant, weather]

design:
  history: 168
  horizon: 24
  complete: false

baselines:
  persistence: {kind: persistence}
  yesterday: {kind: yesterday}
  climatology: {kind: climatology}
  ridge: {kind: ridge}
