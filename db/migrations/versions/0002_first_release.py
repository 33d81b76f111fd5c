"""The format of version 0.1.0, which is the oldest that there is."""

revision = "0002"
down_revision = None
