"""Multilayer perceptrons on windows of hourly series, with explicit derivatives."""
