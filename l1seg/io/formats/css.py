"""The CSS that decides whether text is seen and how far it is indented."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

import cssselect2
import tinycss2
from lxml.etree import _Element as Element
from tinycss2.color4 import parse_color

from l1seg.io.document import Unreadable
from l1seg.io.formats.look import SMALLEST_POINTS, Colour, Look, points

Declarations = dict[str, str]
"""Lower-case CSS values by property."""

_PROPERTIES = re.compile(
    r"display|visibility|opacity|color|background(-color|-image)?|font(-size)?|vertical-align"
    r"|(margin|padding)(-left|-inline-start)?|text-indent|left|top|(max-)?(width|height)"
    r"|overflow|clip|mso-hide"
)
_SLOW_SELECTORS = re.compile(r"[~+](?!=)|:has|:nth|-of-type")  # each looks through all siblings
_CHILD = re.compile(r"(?<!\s)\s*+>\s*")
_MOST_MATCHES = 200_000_000  # selectors times elements
_OFF_THE_SCREEN = -700  # points
_FAINTEST = 0.1  # opacity
_ROOT_SIZE = 12


def cascade(root: Element) -> dict[Element, Declarations]:
    """The declarations that apply to each element, from sheets and `style` attributes."""
    matcher, selectors = cssselect2.Matcher(), 0
    for sheet in root.iter("style"):
        if _is_for_screens(sheet.get("media", "")):
            for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet.text or "", True)):
                matcher.add_selector(selector, declarations)
                selectors += 1
    if selectors * sum(1 for _ in root.iter()) > _MOST_MATCHES:
        raise Unreadable("its style sheets are over the size limit; save the page as text or PDF")
    styles = {}
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        element = wrapper.etree_element
        blocks = [match[-1] for match in matcher.match(wrapper)] if selectors else []
        if inline := element.get("style"):
            blocks.append(_declarations(inline))
        if blocks:
            ordinary = {name: value for block, _ in blocks for name, value in block.items()}
            styles[element] = ordinary | {n: v for _, block in blocks for n, v in block.items()}
    return styles


def styled(look: Look, style: Declarations, is_block: bool) -> Look:
    """The look of an element's content, from its parent's look and its own declarations."""
    size = _font_size(style, look.size)
    units = {"": 0.75, "em": size, "rem": _ROOT_SIZE}
    lengths = {name: points(value, units) for name, value in style.items()}
    look = look._replace(size=size, concealed=look.concealed or _is_concealed(style, lengths))
    if "color" in style and style["color"] not in ("inherit", "currentcolor", "unset"):
        colour, opacity = _colour(style["color"])
        look = look._replace(colour=colour, concealed=look.concealed or opacity < _FAINTEST)
    for name in ("background", "background-color", "background-image"):
        if name in style:
            look = look._replace(background=_background(style[name], look.background))
    if style.get("vertical-align") == "super":
        look = look._replace(raised=True)
    if is_block:
        sides = (_left_side(style, box) for box in ("margin", "padding"))
        indent = look.indent + sum(points(side, units | {"%": 4.7}) or 0 for side in sides)
        first_line = lengths.get("text-indent")
        look = look._replace(indent=indent, hangs=first_line < 0 if first_line else look.hangs)
    return look


def _is_for_screens(media: str) -> bool:
    return media.strip().lower() in ("", "all", "screen")


def _rules(rules: Iterable[Any], nested: bool = False) -> Iterator[tuple[Any, Any]]:
    """Each selector of a parsed sheet, with its ordinary and its important declarations."""
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword == "media" and not nested:
            if _is_for_screens(tinycss2.serialize(rule.prelude)):
                yield from _rules(tinycss2.parse_rule_list(rule.content or [], True), nested=True)
        elif rule.type == "qualified-rule":
            declarations = _declarations(tinycss2.serialize(rule.content))
            if not any(declarations) or _SLOW_SELECTORS.search(tinycss2.serialize(rule.prelude)):
                continue
            for selector in _split_at(rule.prelude, lambda token: token == ","):
                try:
                    compiled = _compiled(selector)
                except cssselect2.SelectorError:
                    continue
                if not compiled.pseudo_element:
                    yield compiled, declarations


def _split_at(tokens: list[Any], is_separator: Callable[[Any], bool]) -> list[list[Any]]:
    return [list(run) for separates, run in groupby(tokens, is_separator) if not separates]


def _compiled(selector: list[Any]) -> Any:
    """A selector that takes one pass over an element's ancestors.

    For `a b c d`, cssselect2 would try every way to choose three of them.
    """
    (compiled,) = cssselect2.compile_selector_list(selector)
    tokens = tinycss2.parse_component_value_list(_CHILD.sub(">", tinycss2.serialize(selector)))
    steps = _split_at(tokens, lambda token: token.type == "whitespace")
    if len(steps) > 2:
        own, *outwards = (cssselect2.compile_selector_list(s)[0].test for s in reversed(steps))

        def test(element: Any) -> bool:
            ancestors = reversed(element.ancestors)
            return own(element) and all(any(map(step, ancestors)) for step in outwards)

        compiled.test = test
    return compiled


@lru_cache(1000)
def _declarations(block: str) -> tuple[Declarations, Declarations]:
    """The ordinary and the `!important` declarations that matter here."""
    ordinary: Declarations = {}
    important: Declarations = {}
    for each in tinycss2.parse_blocks_contents(block, skip_comments=True):
        if each.type == "declaration" and _PROPERTIES.fullmatch(each.lower_name):
            value = tinycss2.serialize(each.value).strip().lower()[:200]
            (important if each.important else ordinary)[each.lower_name] = value
    return ordinary, important


def _is_concealed(style: Declarations, lengths: dict[str, float | None]) -> bool:
    def is_below(limit: float, *names: str) -> bool:
        return any((length := lengths.get(name)) is not None and length < limit for name in names)

    opacity = points(style.get("opacity", ""), {"": 1, "%": 0.01})
    is_clipped = style.get("overflow") == "hidden" or "clip" in style
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or style.get("mso-hide") == "all"
        or (opacity is not None and opacity < _FAINTEST)
        or is_below(_OFF_THE_SCREEN, "left", "top", "text-indent", "margin-left")
        or (is_clipped and is_below(1, "width", "height", "max-width", "max-height"))
    )


def _font_size(style: Declarations, parent: float) -> float:
    # A script may set the root's size, often to 100px, so `rem` is taken generously.
    units = {"em": parent, "%": parent / 100, "rem": 3 * _ROOT_SIZE}
    value = style.get("font-size") or style.get("font", "")
    for word in re.split(r"[/(]", value)[0].split():  # before a line height or a calculation
        if (size := 0 if word == "0" else points(word, units)) is not None:
            return _ROOT_SIZE if word.endswith("rem") and size >= SMALLEST_POINTS else size
    return _ROOT_SIZE if "font-size" in style and style["font-size"] != "inherit" else parent


@lru_cache(1000)
def _colour(value: str) -> tuple[Colour | None, float]:
    """A colour and its opacity. One that cannot be worked out, such as a variable, is None."""
    parsed = parse_color(f"#{value}" if re.fullmatch("[0-9a-f]{6}", value) else value)
    if parsed is None or isinstance(parsed, str) or parsed.space not in ("srgb", "hsl", "hwb"):
        return None, 1
    red, green, blue = (round(255 * (share or 0)) for share in parsed.to("srgb").coordinates)
    return (red, green, blue), parsed.alpha


def _background(value: str, behind: Colour | None) -> Colour | None:
    if value in ("none", "inherit", "initial", "unset"):
        return behind
    colour, opacity = _colour(value)
    return behind if opacity == 0 else colour if opacity == 1 else None


def _left_side(style: Declarations, box: str) -> str:
    """The left margin or padding. The shorthand lists top, right, bottom and left."""
    sides = style.get(box, "").split() or [""]
    shorthand = sides[3] if len(sides) > 3 else sides[1] if len(sides) > 1 else sides[0]
    return style.get(f"{box}-left") or style.get(f"{box}-inline-start") or shorthand
