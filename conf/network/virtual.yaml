# @package networks
# Answers whenever any neighbour reports, with a 90% interval.
virtual:
  kind: virtual
  members: 4
  steps: 1500
