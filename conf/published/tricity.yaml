# AM4 is Gdynia Pogórze, AM6 Sopot and AM8 Gdańsk Wrzeszcz; winters 2002/03 to 2016/17.
title: >-
  Application of Artificial Neural Networks in the Prediction of PM10 Levels in the Winter
  Months: A Case Study in the Tricity Agglomeration, Poland
study: tricity
months: [12, 1, 2]

recognised_by:
    title: Mean PM10 in winter
    of: statistics
    where: {variable: PM10}
    columns: [station, mean]
    rows:
      - [AM4, 26.81]
      - [AM6, 25.13]
      - [AM8, 31.10]

tables:
  - title: The best networks' test scores (the paper's Table 2)
    of: scores
    note: >-
      The paper split its rows at random, as protocol=paper does, and chose its winners on the test
      rows. Here they are chosen on validation.
    where: {pollutant: PM10, scenario: weather, split: test}
    columns: [station, lead, topology, activation, output_activation, ia, fb, rmse, r2]
    rows:
      - [AM4, 1, 5-8-1, logistic, exponential, 0.934, -0.02, 10.80, 0.783]
      - [AM4, 2, 5-7-1, logistic, identity, 0.888, 0.00, 12.91, 0.673]
      - [AM4, 3, 5-11-1, logistic, exponential, 0.824, 0.00, 15.16, 0.574]
      - [AM4, 4, 5-9-1, logistic, tanh, 0.806, 0.00, 16.33, 0.540]
      - [AM4, 5, 5-10-1, exponential, tanh, 0.757, 0.00, 17.50, 0.482]
      - [AM4, 6, 5-10-1, tanh, exponential, 0.693, 0.02, 18.15, 0.452]
      - [AM6, 1, 5-10-1, tanh, identity, 0.957, 0.00, 8.80, 0.848]
      - [AM6, 2, 5-8-1, tanh, tanh, 0.921, 0.00, 11.26, 0.758]
      - [AM6, 3, 5-10-1, tanh, exponential, 0.881, 0.02, 13.12, 0.690]
      - [AM6, 4, 5-7-1, logistic, tanh, 0.855, 0.01, 13.97, 0.643]
      - [AM6, 5, 5-11-1, logistic, exponential, 0.816, 0.02, 15.00, 0.595]
      - [AM6, 6, 5-11-1, tanh, exponential, 0.811, 0.02, 14.90, 0.578]
      - [AM8, 1, 5-6-1, tanh, exponential, 0.954, 0.00, 13.37, 0.846]
      - [AM8, 2, 5-6-1, exponential, identity, 0.906, 0.00, 17.33, 0.730]
      - [AM8, 3, 5-6-1, exponential, logistic, 0.858, 0.00, 20.02, 0.639]
      - [AM8, 4, 5-9-1, exponential, logistic, 0.828, 0.00, 21.04, 0.572]
      - [AM8, 5, 5-10-1, tanh, tanh, 0.805, 0.00, 22.19, 0.538]
      - [AM8, 6, 5-9-1, tanh, exponential, 0.765, 0.01, 23.56, 0.504]

  - title: Hourly statistics in winter (the paper's Table 1)
    of: statistics
    note: In µg/m³, °C, %, hPa and m/s.
    columns: [station, variable, mean, min, max, sd]
    rows:
      - [AM4, PM10, 26.81, 1.00, 324.35, 24.59]
      - [AM4, temperature, 1.04, -18.55, 14.00, 4.46]
      - [AM4, humidity, 80.86, 30.20, 100.00, 11.29]
      - [AM4, pressure, 1006.67, 960.10, 1047.95, 13.68]
      - [AM4, wind_speed, 1.92, 0.02, 8.55, 1.25]
      - [AM6, PM10, 25.13, 1.00, 375.7, 23.39]
      - [AM6, temperature, 1.26, -21.40, 14.45, 5.00]
      - [AM6, humidity, 82.27, 30.37, 100.00, 10.09]
      - [AM6, pressure, 1008.77, 964.10, 1045.60, 12.30]
      - [AM6, wind_speed, 1.92, 0.03, 8.00, 1.14]
      - [AM8, PM10, 31.10, 1.00, 599.75, 32.85]
      - [AM8, temperature, 0.48, -19.95, 13.85, 5.03]
      - [AM8, humidity, 82.38, 31.90, 100.00, 9.66]
      - [AM8, pressure, 1011.40, 962.80, 1043.25, 12.32]
      - [AM8, wind_speed, 2.16, 0.03, 8.95, 1.24]
