# Hourly PM10 in Kraków from GIOŚ, and one half-hourly weather series for the whole city.
# The files state no zones or units: those below are inferred.
path: null
files:
  "*_PM10_1g.xlsx": {zone: UTC+1, hours: ending}
  weather.csv:
    zone: Europe/Warsaw
    hours: beginning
    units: {temperature: °C, humidity: "%", pressure: hPa, wind_speed: m/s}
