"""What a picture of each pose looks like, in words. Their embeddings ship, so they need no network."""

from pathlib import Path

from detector.posture.words import POSES

PROMPTS = {pose: f"a person {pose}" for pose in POSES} | {
    "lying": "a person lying down",
    "bending": "a person bending over",
    "arms-raised": "a person with raised arms",
    "arms-out": "a person with outstretched arms",
    "upside-down": "a person upside down",
}

STORED = Path(__file__).with_name("prompts.npz")
"""Written by `training/cutoff.py`."""
