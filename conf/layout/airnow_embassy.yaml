# AirNow's files for US embassies and consulates, in local time. NowCast is not a measurement.
title: AirNow (embassies)
recognise:
  columns: [Site, Parameter, Date (LT), Raw Conc., QC Name]
hours: ending
caveat: Took AirNow's times as the end of each hour, which its files do not state.
valid: [Valid]
columns:
  value: Raw Conc.
  unit: Conc. Unit
