# Answers of OpenAQ's API, version 3, flattened into a table.
title: OpenAQ API
recognise:
  columns: [value, parameter.name, period.datetimeFrom.utc]
columns:
  invalid: flagInfo.hasFlags
  duration: period.label
  latitude: coordinates.latitude
  longitude: coordinates.longitude
