"""Plain English: the phrases that name filters become those filters, and the rest is free text.

`counts`, `dates` and `languages` hold rules, and `phrases` the other rules and the search for them all.
`subjects` decides whom a phrase describes, `pieces` what is excluded or an alternative, and `sentence` makes
the nodes.
"""
