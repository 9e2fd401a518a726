# The European Environment Agency's CSV downloads, offered until 2024. Times carry their offset.
title: EEA (CSV)
recognise:
  columns: [AirQualityStationEoICode, AirPollutant, Concentration, DatetimeBegin]
columns:
  station: AirQualityStationEoICode
  instrument: SamplingPoint
