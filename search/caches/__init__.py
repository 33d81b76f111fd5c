"""Arrays that answer a query faster than SQL can. The database stays the truth; these rebuild themselves."""
