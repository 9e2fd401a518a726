# Directive (EU) 2024/2881, short-term values in µg/m³. A year may have some periods above each.
# Alert thresholds that need several hours or days running are left out.
name: EU 2024/2881
valid_from: 2030-01-01
limits:
  - {pollutant: PM2.5, period: day, value: 25}
  - {pollutant: PM2.5, period: day, value: 50, name: information}
  - {pollutant: PM10, period: day, value: 45}
  - {pollutant: PM10, period: day, value: 90, name: information}
  - {pollutant: NO2, period: day, value: 50}
  - {pollutant: NO2, period: hour, value: 200}
  - {pollutant: NO2, period: hour, value: 150, name: information}
  - {pollutant: SO2, period: day, value: 50}
  - {pollutant: SO2, period: hour, value: 350}
  - {pollutant: SO2, period: hour, value: 275, name: information}
  - {pollutant: CO, period: day, value: 4000}
  - {pollutant: CO, period: max8h, value: 10000}
  - {pollutant: O3, period: max8h, value: 120, name: target}
  - {pollutant: O3, period: hour, value: 180, name: information}
  - {pollutant: O3, period: hour, value: 240, name: alert}
