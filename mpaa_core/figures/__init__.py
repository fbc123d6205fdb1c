"""Results as Plotly figures and escaped HTML, shared by the app and the report."""
