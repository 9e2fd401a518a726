"""Ways to fit and predict. `aqlib.models.kinds` lists those that a study can name."""
