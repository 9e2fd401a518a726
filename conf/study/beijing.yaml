# @package _global_
defaults:
  - /network: beijing
  - override /data: beijing
  - override /gaps: paper

study:
  name: beijing
  title: >-
    Development of Air Pollution Forecasting Models Applying Artificial Neural Networks in the
    Greater Area of Beijing City, China
  defaults:
    stations: [Aotizhongxin, Changping, Dongsi, Guanyuan, Gucheng, Nongzhanguan, Tiantan, Wanliu,
               Wanshouxigong]
  scenarios:  # Table 4
    S1: [pollutant, temperature, pressure, dew_point, rain, wind_direction, wind_speed]
    S2: [pollutant, temperature, pressure, dew_point, rain, wind_direction, wind_speed, humidity]
    S3: [pollutant, temperature, pressure, wind_direction, wind_speed, humidity]
    S4: [pollutant, temperature, pressure, wind_direction, wind_speed]
    S5: [pollutant, temperature, wind_direction, wind_speed]
    S6: [pollutant, wind_direction, wind_speed]
    S7: [pollutant, temperature, pressure]
    S8: [pollutant, temperature]

design:
  history: 72
  horizon: 24
  complete: false  # the few inputs that no method can fill count as their training mean

baselines:
  persistence: {kind: persistence}
  yesterday: {kind: yesterday}
  climatology: {kind: climatology}
  ridge: {kind: ridge}
