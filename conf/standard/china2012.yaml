# GB 3095-2012, grade II, short-term values in µg/m³.
name: GB 3095-2012
valid_from: 2016-01-01
limits:
  - {pollutant: PM2.5, period: day, value: 75}
  - {pollutant: PM10, period: day, value: 150}
  - {pollutant: NO2, period: day, value: 80}
  - {pollutant: NO2, period: hour, value: 200}
  - {pollutant: SO2, period: day, value: 150}
  - {pollutant: SO2, period: hour, value: 500}
  - {pollutant: CO, period: day, value: 4000}
  - {pollutant: CO, period: hour, value: 10000}
  - {pollutant: O3, period: max8h, value: 160}
  - {pollutant: O3, period: hour, value: 200}
