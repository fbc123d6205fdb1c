"""The paths of the app, its assets and the default checkpoint: inside the installed package, or beside it in
a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
APP = ROOT / "app.py"
ASSETS = ROOT / "assets"
DEFAULT_CHECKPOINT = ROOT / "checkpoints" / "default"
