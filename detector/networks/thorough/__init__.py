"""The thorough analysis: DETR looks at a larger size, and again at close range where people are small."""
