"""Takes results out of the index, as tables, labels, sidecars or pictures."""
