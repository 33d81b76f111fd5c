"""Turns whatever a parser or codec raises into the detector's own error."""

from collections.abc import Iterator
from contextlib import contextmanager

from detector.errors import UnreadablePicture


@contextmanager
def as_unreadable(format: str) -> Iterator[None]:
    try:
        yield
    except UnreadablePicture:
        raise
    except MemoryError as error:
        raise UnreadablePicture(f"not enough memory to decode this {format} picture") from error
    except Exception as error:  # On damaged input the codecs raise nearly every type there is.
        cause = error.args[0].decode() if error.args and isinstance(error.args[0], bytes) else str(error)
        raise UnreadablePicture(f"damaged or unsupported {format} file: {cause.strip()}") from error
