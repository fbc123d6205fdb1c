"""The corpus, its labels and batches."""
