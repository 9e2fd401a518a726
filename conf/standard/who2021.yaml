# WHO global air quality guidelines (2021), short-term values in µg/m³.
name: WHO 2021
valid_from: 2021-09-22
limits:
  - {pollutant: PM2.5, period: day, value: 15, name: guideline}
  - {pollutant: PM10, period: day, value: 45, name: guideline}
  - {pollutant: SO2, period: day, value: 40, name: guideline}
  - {pollutant: NO2, period: day, value: 25, name: guideline}
  - {pollutant: CO, period: day, value: 4000, name: guideline}
  - {pollutant: O3, period: max8h, value: 100, name: guideline}
