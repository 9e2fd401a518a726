# OpenAQ's open data archive: a gzipped file per location and day.
title: OpenAQ archive
recognise:
  columns: [location_id, sensors_id, location, datetime, parameter, value]
hours: ending
columns:
  instrument: sensors_id
