# A straight line across each gap; the causal form holds the last value.
method: linear
causal: false
reach: 24  # hours
