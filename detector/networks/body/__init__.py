"""The body network: a person's crop in, joint maps and masks out. training/body/ makes it."""
