title: Contributing towards Representative PM Data Coverage by Utilizing Artificial Neural Networks
study: athens

recognised_by: &years
    title: Concentrations at AGP by year, µg/m³ (the paper's Table 2)
    of: years
    note: These figures are how the measurements were recognised.
    where: {station: AGP}
    columns: [variable, year, mean, max, min]
    rows:
      - [PM10, 2016, 21.70, 714, 1]
      - [PM10, 2017, 16.83, 136, 1]
      - [PM10, 2018, 19.85, 530, 1]
      - [PM2.5, 2016, 12.30, 208, 0]
      - [PM2.5, 2017, 10.73, 67, 0]
      - [PM2.5, 2018, 11.60, 118, 0]

tables:
  - title: Networks at AGP (the paper's Tables 4 and 5)
    of: scores
    note: &split >-
      The paper split its rows at random, as protocol=paper does, and one draw's scores differ
      from another's. Only the PM is known to be the paper's own series, not the weather.
    where: {station: AGP, split: test}
    columns: [pollutant, scenario, topology, mae, mae_sd, r2]
    rows:
      - [PM10, PM, 8-16-1, 3.99, 4.85, 0.83]
      - [PM10, PM+T, 9-30-1, 3.89, 4.15, 0.91]
      - [PM10, PM+WS, 9-27-1, 3.85, 4.40, 0.90]
      - [PM10, PM+T+WS, 10-26-1, 3.67, 3.86, 0.94]
      - [PM2.5, PM, 5-13-1, 2.45, 2.39, 0.70]
      - [PM2.5, PM+T, 6-30-1, 2.44, 2.38, 0.70]
      - [PM2.5, PM+WS, 6-28-1, 2.47, 2.12, 0.65]
      - [PM2.5, PM+T+WS, 7-28-1, 2.39, 2.16, 0.75]

  - title: Linear regression at AGP (the paper's Table 6)
    of: scores
    note: *split
    where: {station: AGP, network: regression}
    columns: [pollutant, scenario, mae, mae_sd, r2]
    rows:
      - [PM10, PM, 4.96, 5.4, 0.83]
      - [PM10, PM+T, 4.97, 5.39, 0.83]
      - [PM10, PM+WS, 4.93, 5.35, 0.83]
      - [PM10, PM+T+WS, 4.93, 5.34, 0.84]
      - [PM2.5, PM, 2.99, 3.18, 0.55]
      - [PM2.5, PM+T, 2.97, 3.15, 0.56]
      - [PM2.5, PM+WS, 2.99, 3.18, 0.55]
      - [PM2.5, PM+T+WS, 2.97, 3.15, 0.56]

  - title: Values in each split (the paper's Table 3)
    of: scores
    note: Hours at which the target and every input were measured.
    where: {station: AGP}
    columns: [pollutant, split, n]
    rows:
      - [PM10, train, 10339]
      - [PM10, validation, 2215]
      - [PM10, test, 2215]
      - [PM2.5, train, 11090]
      - [PM2.5, validation, 2376]
      - [PM2.5, test, 2376]

  - title: Garson importance with both weather inputs (the paper's Table 7)
    of: importance
    note: Networks from different starting weights give different shares.
    where: {station: AGP, scenario: PM+T+WS}
    columns: [pollutant, input, garson]
    rows:
      - [PM10, ARI, 8.38]
      - [PM10, ELE, 12.06]
      - [PM10, THR, 13.85]
      - [PM10, KOR, 10.02]
      - [PM10, LYK, 8.93]
      - [PM10, MAR, 13.61]
      - [PM10, PIR, 11.07]
      - [PM10, PER, 10.45]
      - [PM10, temperature, 5.07]
      - [PM10, wind_speed, 6.56]
      - [PM2.5, ARI, 14.14]
      - [PM2.5, ELE, 11.92]
      - [PM2.5, THR, 14.70]
      - [PM2.5, LYK, 13.54]
      - [PM2.5, PIR, 15.42]
      - [PM2.5, temperature, 16.69]
      - [PM2.5, wind_speed, 13.59]

  - *years
