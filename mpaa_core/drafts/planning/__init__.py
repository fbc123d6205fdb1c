"""Proposes cuts for incidents and profanity, and rates the script with them applied."""
