# What `aq fill` writes. Filled values are not read back as measurements.
title: aq fill
recognise:
  columns: [time, station, variable, value, origin]
hours: beginning
valid: [measured]
