# The US EPA's Air Quality System: sample data from its API, and its hourly bulk files.
# The panel keeps local standard time, as the EPA's daily means do.
title: US EPA AQS
recognise:
  columns: [state_code, county_code, parameter_code, date_gmt, time_gmt, sample_measurement]
hours: beginning
columns:
  station: [state_code, county_code, site_number, Site Num]
  instrument: POC
  variable: parameter_code
  value: sample_measurement
  PM2.5: [88101, 88502]
  PM10: [81102, 85101]
  SO2: 42401
  NO2: 42602
  CO: 42101
  O3: 44201
  temperature: 62101
  pressure: 64101
  dew_point: 62103
  wind_speed: [61101, 61103]
  wind_direction: [61102, 61104]
  humidity: 62201
