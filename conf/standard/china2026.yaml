# GB 3095-2026, grade II, in µg/m³: PM2.5 only, whose daily value falls to 50 in 2031.
# It also tightens PM10, SO2 and NO2; add those from the standard's text.
name: GB 3095-2026
valid_from: 2026-03-01
limits:
  - {pollutant: PM2.5, period: day, value: 60}
