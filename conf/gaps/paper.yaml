# The three methods of the Beijing paper, each filling what the one before left.
method: paper
causal: false
steps: [nearby_hours, upwind_neighbour, neighbour_regression]
radius_km: 10
