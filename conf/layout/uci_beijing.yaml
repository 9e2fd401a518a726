# Chen, S. (2017), Beijing Multi-Site Air Quality, UCI Machine Learning Repository, CC BY 4.0.
title: UCI Beijing
recognise:
  columns: [year, month, day, hour, PM2.5, TEMP, PRES, DEWP, RAIN, wd, WSPM, station]
zone: UTC+08:00
hours: beginning
missing: NA
units: {PM2.5: µg/m³, PM10: µg/m³, gases: µg/m³, temperature: °C, dew_point: °C, pressure: hPa,
        rain: mm, wind_speed: m/s}
coordinates:
  Aotizhongxin: [39.982, 116.397]
  Changping: [40.217, 116.230]
  Dingling: [40.292, 116.220]
  Dongsi: [39.929, 116.417]
  Guanyuan: [39.929, 116.339]
  Gucheng: [39.914, 116.184]
  Huairou: [40.328, 116.628]
  Nongzhanguan: [39.937, 116.461]
  Shunyi: [40.127, 116.655]
  Tiantan: [39.886, 116.407]
  Wanliu: [39.987, 116.287]
  Wanshouxigong: [39.878, 116.352]
