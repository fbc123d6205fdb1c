"""Explanations of a rating: attribution to scenes and words, the token graph and the film map."""
