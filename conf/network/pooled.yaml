# @package networks
# One ensemble for every station, pollutant and lead. The settings are in docs/forecasts.md.
pooled:
  kind: pooled
