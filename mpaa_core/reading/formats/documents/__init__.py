"""Readers for word-processor and web documents: Word, RTF, OpenDocument, HTML and Markdown."""
