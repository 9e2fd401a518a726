# India's Central Pollution Control Board: reports from its portal, which state no units.
title: CPCB (report)
recognise:
  columns: [From Date, To Date]
  text: (?i)central pollution control board|prescribed standards
zone: Asia/Kolkata
day_first: true
units: {gases: µg/m³, CO: mg/m³, temperature: °C, humidity: "%", wind_speed: m/s, rain: mm}
columns:
  ignore: [City, Parameter, BP, Temp]  # BP is in mmHg or hPa by station; Temp is the shelter's
