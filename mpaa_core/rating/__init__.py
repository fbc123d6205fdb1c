"""Script to Assessment: passages, the checkpoint, inference and the written rules."""
