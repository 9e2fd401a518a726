# Downloads from the OpenAQ Explorer.
title: OpenAQ Explorer
recognise:
  columns: [location_name, parameter, value, datetimeUtc, datetimeLocal]
hours: ending
