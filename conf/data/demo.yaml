# A seeded, simulated city. Its numbers describe no real place.
path: null
simulated_days: 240
