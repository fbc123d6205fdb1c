"""Draft comparison, edit history, and planning of cuts for a target rating."""
