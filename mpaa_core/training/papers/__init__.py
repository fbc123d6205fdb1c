"""The systems of the three papers, implemented as baselines for the default model."""
