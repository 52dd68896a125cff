"""What an exposure does to an outcome, and how far that answer can be trusted.

`__init__.pyi` lists the names. Each loads on first use, so that an analysis can hold a `Question` without the engine.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
