# Chen, S. (2017), Beijing Multi-Site Air Quality, doi:10.24432/C5RK5G, CC BY 4.0.
# The archive is downloaded only when no path is given.
path: null
url: https://archive.ics.uci.edu/static/public/501/beijing+multi+site+air+quality+data.zip
checksum: null
ignore: ["*beijing*.zip/data.csv", "*beijing*.zip/test.csv"]  # stock prices
