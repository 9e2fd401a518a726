# Hourly PM in Athens from the Greek environment ministry, a column per station, and weather at
# Agia Paraskevi. The files state no zones or units: those below are inferred.
path: null
files:
  pm10.csv: {zone: UTC+2, hours: beginning}
  pm25.csv: {zone: UTC+2, hours: beginning}
  weather_AGP.csv:
    zone: UTC
    hours: beginning
    units: {temperature: °C, humidity: "%", wind_speed: km/h}
coordinates:
  AGP: [37.9950, 23.8192]
  ARI: [37.9878, 23.7275]
  ELE: [38.0511, 23.5383]
  KOR: [37.9011, 23.8789]
  LYK: [38.0678, 23.7886]
  MAR: [38.0308, 23.7872]
  PER: [38.0206, 23.6883]
  PIR: [37.9444, 23.6450]
  THR: [38.1433, 23.7581]
