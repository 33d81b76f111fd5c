"""The query language: text is parsed into a tree of typed nodes, and each node selects its own pictures."""
