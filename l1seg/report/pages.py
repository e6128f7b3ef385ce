"""HTML pages from templates. Everything is escaped, and a page can load nothing from elsewhere."""

import base64
import hashlib
import re
from collections.abc import MutableMapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from l1seg import __version__

_TEMPLATES = Path(__file__).with_name("templates")
_COMMENT_OR_INDENT = re.compile(r"^ *(/\*.*\*/\n|// .*\n)?", re.MULTILINE)


def render(template: str, **values: Any) -> str:
    """Fill in a template of `templates/`, giving one self-contained page."""
    return _environment().get_template(template).render(values)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Write a count with its noun, as in "1 essay" and "1,200 essays"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


@cache
def templates_version() -> str:
    """Changes with the templates and with each release, so that old pages are drawn again."""
    files = sorted(path for path in _TEMPLATES.rglob("*") if path.is_file())
    return hashlib.sha256(__version__.encode() + b"".join(map(Path.read_bytes, files))).hexdigest()


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's own ChainMap is walked at every render and import: a third of a page's time.
        return {**self.globals, **(d or {})}


@cache
def _environment() -> Environment:
    environment = _Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(bundled=_bundled, script_hash=_script_hash)
    environment.filters["counted"] = counted
    return environment


@cache
def _bundled(*names: str) -> Markup:
    """Join style sheets or scripts, less their comments, since every page carries a copy."""
    sources = ((_TEMPLATES / name).read_text("utf-8") for name in names)
    return Markup(_COMMENT_OR_INDENT.sub("", "".join(sources)))


@cache
def _script_hash(script: str) -> str:
    """The hash by which a page's security policy allows its one script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
