"""Modules shared by the pages: widgets, session state, browser storage and the server."""
