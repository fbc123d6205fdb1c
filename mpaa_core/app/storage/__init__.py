"""Persists a workspace: as encrypted records in the browser's IndexedDB, and as a file to download."""
