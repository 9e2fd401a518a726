# The Greek environment ministry: a row a day, with pollutant and station in the file's name.
title: Greek ministry
recognise:
  name: "*#*.dat"
zone: UTC+2
caveat: Took the Greek ministry's times as UTC+2, which its files do not state.
day_first: true
units: {gases: µg/m³, CO: mg/m³}
