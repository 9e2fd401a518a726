# India's Central Pollution Control Board: yearly files from its data repository.
title: CPCB (repository)
recognise:
  columns: [Timestamp, PM2.5 (µg/m³), Ozone (µg/m³), NH3 (µg/m³), CO (mg/m³)]
zone: Asia/Kolkata
hours: beginning
