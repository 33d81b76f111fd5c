"""The JSON API, on which the pages are built. docs/site.md describes it."""
