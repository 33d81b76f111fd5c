"""Searching by what a picture shows: words and examples become embeddings, and a cut-off ends the results."""
