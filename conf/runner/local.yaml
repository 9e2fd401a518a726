kind: local
time_limit: null
