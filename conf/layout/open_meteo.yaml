# Open-Meteo's CSV downloads. Their times keep one offset, which stands above the header.
title: Open-Meteo
recognise:
  columns: [latitude, longitude, utc_offset_seconds, timezone_abbreviation]
zone_pattern: (?m),(GMT(?:[+-][\d:]+)?|UTC),*$
columns:
  ignore: [latitude, longitude]
