"""The files that a writer sends to others: the memo, the content log and the long report."""
