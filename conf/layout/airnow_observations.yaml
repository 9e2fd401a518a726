# AirNow's HourlyAQObs files: every site for one hour.
title: AirNow (HourlyAQObs)
recognise:
  columns: [AQSID, SiteName, ValidDate, ValidTime]
zone: UTC
hours: beginning
day_first: false
columns:
  station: AQSID
  ignore: [Status, OZONE_Measured, PM10_Measured, PM25_Measured, NO2_Measured]
