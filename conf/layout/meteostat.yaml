# Meteostat's hourly weather. Its zone is chosen at download, and is not in the file.
title: Meteostat
recognise:
  columns: [temp, rhum, wdir, wspd, wpgt, coco]
units: {temperature: °C, dew_point: °C, humidity: "%", rain: mm, wind_speed: km/h, pressure: hPa}
