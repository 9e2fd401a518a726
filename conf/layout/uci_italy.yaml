# De Vito, S. (2008), Air Quality, UCI Machine Learning Repository. GT is the reference analyser.
title: UCI Air Quality
recognise:
  columns: [CO(GT), PT08.S1(CO), NO2(GT)]
day_first: true
missing: -200
units: {CO: mg/m³, NO2: µg/m³, temperature: °C, humidity: "%"}
columns:
  ignore: [PT08.S1(CO), PT08.S4(NO2), PT08.S5(O3)]
