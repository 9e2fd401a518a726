# AirNow's HourlyData files, which have no header.
title: AirNow (HourlyData)
recognise:
  name: HourlyData_*.dat
header: [date, time, station, site name, offset, parameter, unit, value, agency]
zone: UTC
hours: beginning
day_first: false
columns:
  pressure: BARPR
