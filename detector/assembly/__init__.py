"""Assembling bodies from segments, after Ioffe and Forsyth, "Learning to Find Pictures of People".

The files follow the paper: `segments` and `labels` (section 2), `features` and `classifier` (2.2),
`projection` (2.3) and `labelings` (2.1). `several_people` picks people from them. See docs/assembly.md.
"""
