"""Plotly and pyvis charts."""
