"""The figures of a plan of cuts."""
