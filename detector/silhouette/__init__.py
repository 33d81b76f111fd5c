"""Reading dressed people from their outlines: the Dressed Human Model. See docs/silhouette.md.

A name loads its module when first used, so that a search by shape does not load the model.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
