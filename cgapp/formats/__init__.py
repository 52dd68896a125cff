"""Ways in and out: saved analyses, pictures, other programs' formats and the report.

`__init__.pyi` lists the names. Each loads on first use, so that one format does not wait for another's libraries.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
