# The PM10 levels of Poland's regulation of 24 August 2012, hourly as the Tricity paper has them.
name: Poland 2012
valid_from: 2012-08-24
limits:
  - {pollutant: PM10, period: hour, value: 200, name: information}
  - {pollutant: PM10, period: hour, value: 300, name: alert}
