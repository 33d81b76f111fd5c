"""Words for a person's pose, shot and view."""
