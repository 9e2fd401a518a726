title: >-
  Development of Air Pollution Forecasting Models Applying Artificial Neural Networks in the
  Greater Area of Beijing City, China
study: beijing
stations: [Aotizhongxin, Changping, Dongsi, Guanyuan, Gucheng, Nongzhanguan, Tiantan, Wanliu,
           Wanshouxigong]

recognised_by: &missing
    title: Missing hours at Dongsi (the paper's Table 1)
    of: completeness
    note: These counts are how the measurements were recognised.
    where: {station: Dongsi}
    columns: [variable, missing]
    rows:
      - [PM2.5, 750]
      - [PM10, 553]
      - [SO2, 663]
      - [NO2, 1601]
      - [CO, 3197]
      - [O3, 664]
      - [temperature, 20]
      - [pressure, 20]
      - [dew_point, 20]
      - [rain, 20]
      - [wind_direction, 78]
      - [wind_speed, 14]

tables:
  - title: The paper's best networks (its Table 6)
    of: scores
    note: >-
      The paper split its rows at random, and its counts suggest that it scored all of them,
      training rows included; only the rows "all" under protocol=paper are comparable. Its MAE is
      too small for its RMSE, and is probably the mean bias. CO is converted from mg/m³.
    columns: [pollutant, station, scenario, network, mae, rmse, r, ia]
    rows:
      - [PM2.5, Guanyuan, S2, BR4, 0.28, 26.7, 0.945, 0.9713]
      - [PM10, Dongsi, S1, BR4, 0.48, 40.61, 0.911, 0.9531]
      - [NO2, Wanliu, S2, BR4, 0.12, 18.26, 0.948, 0.9728]
      - [SO2, Wanliu, S2, BR3, 0.01, 7.13, 0.950, 0.9740]
      - [O3, Wanliu, S2, BR3, 0.01, 16.26, 0.954, 0.9764]
      - [CO, Wanliu, S1, BR3, 0, 440, 0.939, 0.9684]

  - title: The paper's best exceedance scores (its Table 7)
    of: scores
    note: >-
      The paper does not state its thresholds or their averaging periods, so these rates need not
      measure the same events.
    columns: [pollutant, station, scenario, network, tpr, fpr, far, si]
    rows:
      - [PM2.5, Aotizhongxin, S1, BR4, 97.35, 78.26, 1.27, 96.16]
      - [PM10, Wanliu, S1, BR4, 97.75, 24.67, 6.15, 93.13]
      - [NO2, Wanshouxigong, S2, BR4, 88.16, 1.02, 7.46, 97.62]
      - [SO2, Wanliu, S2, BR4, 96.91, 0.23, 1.88, 99.45]
      - [O3, Wanliu, S2, BR4, 89.88, 0.89, 8.39, 98.22]
      - [CO, Nongzhanguan, S2, BR4, 97.44, 0.07, 2.56, 99.86]

  - *missing

  - title: Mean correlations (the paper's Table 3)
    of: correlations
    note: Over the paper's nine stations; here from measured values only.
    columns: [variable, PM10, SO2, NO2, CO, O3, temperature, pressure, dew_point,
              rain, wind_direction, wind_speed, humidity]
    rows:
      - [PM2.5, 0.88, 0.48, 0.68, 0.79, -0.16, -0.14, 0.01, 0.11, -0.01, -0.12, -0.27, 0.39]
      - [PM10, null, 0.46, 0.66, 0.70, -0.13, -0.11, -0.02, 0.06, -0.02, -0.07, -0.18, 0.26]
      - [SO2, null, null, 0.49, 0.54, -0.17, -0.34, 0.22, -0.28, -0.03, -0.05, -0.10, -0.08]
      - [NO2, null, null, null, 0.71, -0.50, -0.29, 0.14, -0.03, -0.03, -0.15, -0.42, 0.33]
      - [CO, null, null, null, null, -0.32, -0.34, 0.18, -0.07, -0.01, -0.14, -0.29, 0.34]
      - [O3, null, null, null, null, null, 0.60, -0.45, 0.32, 0.02, 0.14, 0.29, -0.27]
      - [temperature, null, null, null, null, null, null, -0.83, 0.82, 0.06, 0.02, 0.03, 0.10]
      - [pressure, null, null, null, null, null, null, null, -0.77, -0.01, 0.00, 0.08, -0.24]
      - [dew_point, null, null, null, null, null, null, null, null, 0.10, -0.11, -0.28, 0.63]
      - [rain, null, null, null, null, null, null, null, null, null, -0.01, 0.12, 0.10]
      - [wind_direction, null, null, null, null, null, null, null, null, null, null, 0.24, -0.22]
      - [wind_speed, null, null, null, null, null, null, null, null, null, null, null, -0.52]
