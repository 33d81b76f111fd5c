"""The face network's output: a row of numbers for each 8-pixel cell. Training and reading share it."""

POINTS = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
STRIDE = 8
MULTIPLE = 32
"""The network's input has sides that are multiples of this."""

FACE, HEAD = 0, 1
"""The log-odds that the cell is the middle of a visible face, and of a head seen from any side."""
SIZE = slice(2, 4)
"""The logarithm of the face's width and height in cells. Its height is the unit of all that follows."""
CENTRE = slice(4, 6)
PLACES = slice(6, 16)
"""This and `CENTRE` count from the middle of the cell."""
VISIBLE = slice(16, 21)
BODY = slice(21, 25)
"""The logarithm of how far the person reaches from the face's middle: left, up, right and down."""
CHANNELS = 25
