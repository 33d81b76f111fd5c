"""Bursts made from single pictures."""

import random

from PIL import Image, ImageFilter


def burst(image: Image.Image, chance: random.Random, frames: int = 4) -> list[Image.Image]:
    """Each frame is zoomed by up to 15% and shifted within that. All but the first are blurred."""
    made = []
    for number in range(frames):
        width = image.width / chance.uniform(1.02, 1.15)
        height = width * image.height / image.width
        left, top = chance.uniform(0, image.width - width), chance.uniform(0, image.height - height)
        frame = image.resize(image.size, Image.Resampling.BICUBIC, (left, top, left + width, top + height))
        radius = chance.uniform(0.002, 0.008) * max(image.size)
        made.append(frame.filter(ImageFilter.GaussianBlur(radius)) if number else frame)
    return made
