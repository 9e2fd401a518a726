# The Polish inspectorate's (GIOŚ) yearly archives: a workbook per pollutant, a column per station.
title: GIOŚ
recognise:
  text: (?m)^Kod stacji,|\w-[\w.]+-(1|24)g(,|$)
zone: UTC+1
hours: ending
caveat: Took GIOŚ's times as the end of each hour in UTC+1, which its files do not state.
units: {gases: µg/m³, CO: mg/m³}
columns:
  station: Kod stacji
  variable: Wskaźnik
  unit: Jednostka
  duration: Czas uśredniania
