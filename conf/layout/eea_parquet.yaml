# The European Environment Agency's download service: a file per sampling point.
title: EEA (Parquet)
recognise:
  columns: [Samplingpoint, Pollutant, Start, End, Value, Validity]
zone: UTC+1
# Most countries' sampling points hold the station's code, as in DE/SPO.DE_DEBB021_NO2_dataGroup1.
station_pattern: 'SPO?[-_.](?:[A-Z]{2}_)?([A-Z]{2}[A-Z0-9]{5}|\d{8})_'
columns:
  station: Samplingpoint
  duration: AggType
  SO2: 1
  PM10: 5
  O3: 7
  NO2: 8
  CO: 10
  PM2.5: 6001
