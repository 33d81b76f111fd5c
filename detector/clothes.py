"""The names of colours of clothes."""

COLOUR_NAMES = (
    *("black", "grey", "white", "beige", "brown"),
    *("red", "orange", "yellow", "green", "blue", "purple", "pink"),
)
