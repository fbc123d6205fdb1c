"""Trains and evaluates checkpoints. Requires the `train` extra."""
