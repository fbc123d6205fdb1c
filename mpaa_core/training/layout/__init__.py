"""Trains the models that classify the lines of a laid-out script."""
