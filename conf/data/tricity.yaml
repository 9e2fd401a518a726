# Hourly PM10 in Gdynia, Sopot and Gdańsk from GIOŚ, a column per station. The zone is inferred.
path: null
files:
  pm10.csv: {zone: UTC+1, hours: ending}
coordinates:
  AM4: [54.5608, 18.4933]  # Gdynia Pogórze
  AM6: [54.4317, 18.5797]  # Sopot
  AM8: [54.3803, 18.6203]  # Gdańsk Wrzeszcz
