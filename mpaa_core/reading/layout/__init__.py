"""Classifies lines as dialogue or action from indents and cues, for PDF, text, Word and RTF."""
