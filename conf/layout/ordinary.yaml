# The usual names, which hold for every file unless its layout or a setting says otherwise.
# Case, accents, spaces and punctuation do not count. Of two columns, the earlier name is used.
title: ordinary table
columns:
  PM2.5: [PM2.5, PM2p5, fine particles, fine particulate matter, PM2.5 particulate matter,
          particulate matter 2.5, particulate matter < 2.5 µm, PM2.5 principal,
          PM2.5 local conditions, Feinstaub PM2.5]
  PM10: [PM10, PM10 particulate matter, particulate matter 10, particulate matter < 10 µm,
         PM10 principal, Feinstaub PM10]
  SO2: [SO2, sulphur dioxide, sulfur dioxide, Schwefeldioxid]
  NO2: [NO2, nitrogen dioxide, Stickstoffdioxid]
  CO: [CO, carbon monoxide, Kohlenmonoxid]
  O3: [O3, ozone, Ozon, ozono, O3 principal]
  temperature: [temperature, air temperature, temp, air temp, T2m, Tair, Ta, AT, T, Temperatur,
                temperatura, dry bulb temperature, tmp]
  pressure: [pressure, air pressure, surface pressure, station pressure, atmospheric pressure,
             barometric pressure, atmos pres, pres, press, BP, P, sp, pressure msl,
             sea level pressure, msl, mslp, slp, stn press, Luftdruck]
  dew_point: [dew point, dew point temperature, dew point temp, dewp, dwpt, dew, Td, D2m, Taupunkt]
  rain: [precipitation, rain, rainfall, precip, prcp, total precipitation, RF, tp, precip amount,
         Niederschlag]
  wind_direction: [wind direction, wind dir, wd, wdir, wind deg, wind bearing, Windrichtung]
  wind_speed: [wind speed, wind spd, ws, wspd, WSPM, wind velocity, wind, Windgeschwindigkeit]
  humidity: [relative humidity, humidity, RH, rhum, rel hum, rel humidity, hum, Luftfeuchte]

  time: [date time, timestamp, time, date, valid time, valid date, datum, Zeit, Uhrzeit,
         Zeitpunkt, data, czas, fecha, hora, heure, dt, ts, epoch, unix time, created at,
         measurement date, measurement time, observation time, sample time, sample date]
  year: [year, yr, yyyy, Jahr, ano, rok]
  month: [month, mon, mo, Monat, mes]
  day: [day, dy, Tag, dia]
  hour: [hour, hr, hh, hour of day, Stunde, godzina]
  minute: [minute, minutes]
  zone: [time zone, tz]
  duration: [duration, sample duration, averaging time, averaging period, avg period]
  issued: [issue time, issued, issued at, issue date, init time, reference time, run time,
           forecast reference time, model run]

  station: [station, station name, site, site name, location, location name, station code,
            station id, site code, site id, location id, monitor, code, stacja, estacion,
            stazione, Stationscode, Messstelle, Standort, stn, station number, sampling point,
            sensor, sensor id, device, device id, city, name]
  latitude: [latitude, lat]
  longitude: [longitude, lon, long, lng]
  variable: [variable, pollutant, parameter, parameter name, air pollutant, species, component,
             param, quantity, metric, Schadstoff]
  value: [value, concentration, conc, measurement, reading, result, val, Wert, Messwert, valor]
  unit: [unit, units, unit of measurement, units of measure, uom, parameter units, Einheit]
  flag: [flag, flags, status, QC, QA, QC flag, QA flag, QC name, quality, quality flag, origin]
  valid: [valid, validity, is valid, validity flag]
  invalid: [invalid, is invalid, flagged]

  # Quantities that aqlib does not model. Listed so that they are never taken for stations.
  other: [NOx, "NO", nitric oxide, nitrogen oxides, NH3, CO2, CH4, H2S, benzene, C6H6, toluene,
          PM1, PM4, PM10-2.5, PM coarse, TSP, BC, AQI, wind gust, wind chill, vapour pressure,
          vapor pressure, absolute humidity, specific humidity, solar radiation, visibility,
          TOT-RF, wind u, wind v, u wind, v wind]
  ignore: [id, index, row, Nr, "Unnamed: 0", __index_level_0__, weekday, day of week, week, season,
           elevation, altitude, lead, total, mean, average, min, max, count, notes, comment]
