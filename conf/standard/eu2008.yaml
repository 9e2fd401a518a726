# Directive 2008/50/EC, short-term values in µg/m³. A year may have some periods above each.
# The alert thresholds for NO2 and SO2 need three hours running and are left out.
name: EU 2008/50
valid_from: 2008-06-11
limits:
  - {pollutant: PM10, period: day, value: 50}
  - {pollutant: NO2, period: hour, value: 200}
  - {pollutant: SO2, period: day, value: 125}
  - {pollutant: SO2, period: hour, value: 350}
  - {pollutant: CO, period: max8h, value: 10000}
  - {pollutant: O3, period: max8h, value: 120, name: target}
