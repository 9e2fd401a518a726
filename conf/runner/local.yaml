kind: local
time_limit: null  # seconds after which a cell is stopped and counted as failed
