# Defra's UK-AIR: the data selector's downloads and the yearly files of each site.
title: UK-AIR
recognise:
  text: (?i)GMT hour ending
zone: UTC
hours: ending
day_first: true
stations_above: true
valid: [V, R, P, "N"]  # verified, ratified, provisional, not yet verified; S is suspect
columns:
  temperature: Modelled Temperature
  wind_speed: Modelled Wind Speed
  wind_direction: Modelled Wind Direction
units: {temperature: °C, wind_speed: m/s}
