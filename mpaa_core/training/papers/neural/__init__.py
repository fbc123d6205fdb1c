"""The papers' neural systems, as configurations of shared modules.

A module attribute that holds parameters is part of a released state-dict key, and must not be renamed.
"""
