"""Rich Text Format: a stream of control words and text, in groups that scope the formatting."""

import codecs
import re
from dataclasses import dataclass, field

from l1seg.io.document import Notice
from l1seg.io.formats.body import Body
from l1seg.io.formats.encodings import DEFAULT_CODE_PAGE
from l1seg.io.formats.look import WHITE, Colour, Look, formatting_of_style_name

_TOKEN = re.compile(
    rb"""\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})?\ ? | \\'(?P<hex>[0-9a-fA-F]{2})
       | \\(?P<escaped>[\\{}]) | \\(?P<symbol>.?) | (?P<brace>[{}]) | (?P<text>[^\\{}]+)""",
    re.X | re.S,
)
_CHARACTERS = {
    "tab": "\t",
    "line": "\n",
    "page": "\n",
    "column": "\n",
    "emspace": " ",
    "enspace": " ",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "bullet": "•",
    "emdash": "—",
    "endash": "–",
    "~": "\xa0",
    "_": "-",
}
_PARAGRAPH_ENDS = {"par", "cell", "nestcell", "sect", "\n", "\r"}
_CHARACTER_SETTINGS = set("f fs cf cb chcbpat highlight v super deleted charscalex".split())
_PARAGRAPH_SETTINGS = set("s li fi ls cbpat intbl dropcapli".split())
_OTHER_SETTINGS = set("uc red green blue picwgoal pichgoal picscalex picscaley".split())
_SETTINGS = _CHARACTER_SETTINGS | _PARAGRAPH_SETTINGS | _OTHER_SETTINGS
# What becomes of a group's content. Any other group that opens with `\*` is skipped.
_DESTINATIONS = {
    **{name: name for name in ("fonttbl", "colortbl", "stylesheet", "pict")},
    **dict.fromkeys(("footnote", "shptxt", "dptxbxtext"), "text"),
    **dict.fromkeys(("shpinst", "shppict", "do"), "shape"),
    **{f"{kind}{pages}": "header" for kind in ("header", "footer") for pages in ("", *"lrf")},
    **dict.fromkeys(
        "info fldinst listtext pntext nonshppict shprslt nonesttables annotation xe tc".split(),
        "skipped",
    ),
}
_CODE_PAGES = {  # by a font's character set
    0: 1252,
    77: 10000,
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}


@dataclass
class _Group:
    destination: str = "text"
    settings: dict[str, int] = field(default_factory=dict)  # by control word
    opened_by: str | None = None  # the control word that named its destination


def read_rtf(data: bytes, body: Body) -> None:
    """Write an RTF document to `body`, with tracked changes accepted."""
    _RtfReader(body).read(data)


class _RtfReader:
    def __init__(self, body: Body) -> None:
        self._body = body
        self._groups = [_Group("outside")]
        self._bytes = bytearray()  # text not yet decoded, as a character may take two tokens
        self._fallback_bytes = 0  # how many follow a Unicode character, for older readers
        self._is_optional = False  # whether the last control was `\*`
        self._codec = body.code_page or DEFAULT_CODE_PAGE
        self._font_codecs: dict[int | None, str] = {}
        self._default_font: int | None = None
        self._colours: list[Colour] = []
        self._style_names: dict[int | None, str] = {}
        self._page_colour: Colour | None = WHITE
        self._cell_colours: list[int] = [0]  # of the current row
        self._cell = 0
        self._header: list[str] = []

    def read(self, data: bytes) -> None:
        position = 0
        end = data.rfind(b"}")
        while token := _TOKEN.match(data, position):
            position = token.end()
            if token.lastgroup in ("text", "hex", "escaped"):
                self._take_bytes(token)
                continue
            self._flush()
            if token["brace"]:
                if token["brace"] == b"{":
                    self._open_group()
                elif len(self._groups) > 2 or position > end:  # a stray brace ends nothing
                    self._close_group()
            elif token["word"] == b"bin":
                position += max(0, int(token["number"] or 0))
            elif self._groups[-1].destination != "skipped":
                word = (token["word"] or token["symbol"]).decode("latin-1")
                self._control(word, int(token["number"] or 1))
        self._flush()
        if len(self._groups) > 1:
            message = "The file stops before its end, so text may be missing. Save it again."
            self._body.notices.append(Notice("unread", message))

    def _take_bytes(self, token: re.Match[bytes]) -> None:
        if self._groups[-1].destination in ("text", "header", "colortbl", "stylesheet"):
            given = bytes([int(token["hex"], 16)]) if token["hex"] else token["escaped"] or token[0]
            given = given.translate(None, b"\r\n\0")
            self._bytes += given[self._fallback_bytes :]
            self._fallback_bytes = max(0, self._fallback_bytes - len(given))

    def _flush(self) -> None:
        """Decode the waiting bytes in their font's code page, for their destination."""
        self._fallback_bytes = 0
        if not self._bytes:
            return
        group = self._groups[-1]
        codec = self._font_codecs.get(group.settings.get("f", self._default_font), self._codec)
        text = self._bytes.decode(codec, "replace")
        self._bytes.clear()
        if group.destination == "colortbl":
            red, green, blue = (group.settings.get(name, 0) for name in ("red", "green", "blue"))
            self._colours += [(red, green, blue)] * text.count(";")
        elif group.destination == "stylesheet":
            self._style_names.setdefault(group.settings.get("s", -1), text[:100])
        elif group.destination == "header":
            self._header.append(text)
        else:
            self._write(text)

    def _open_group(self) -> None:
        outer = self._groups[-1]
        destination = "text" if outer.destination == "outside" else outer.destination
        self._groups.append(_Group(destination, dict(outer.settings)))

    def _close_group(self) -> None:
        if len(self._groups) == 1:
            return
        if len(self._groups) == 2 and self._groups[-1].destination == "text":
            self._body.end_paragraph(self._look())
        group = self._groups.pop()
        if group.opened_by == "pict":
            get = group.settings.get
            width = get("picwgoal", 0) * get("picscalex", 100) / 2000  # twips by per cent
            self._body.pictures.add(width, get("pichgoal", 0) * get("picscaley", 100) / 2000)
        elif group.opened_by and group.destination == "header":
            self._body.pass_over_header("".join(self._header))
            self._header.clear()
        elif group.opened_by and group.destination == "text":
            self._body.close_aside()

    def _control(self, word: str, number: int) -> None:
        group = self._groups[-1]
        is_optional, self._is_optional = self._is_optional, word == "*"
        if word == "background":
            self._page_colour = None
        if word in _DESTINATIONS or is_optional:
            self._start_destination(word)
        elif word in _SETTINGS:
            group.settings[word] = number
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word == "u":
            self._write(chr(number % 0x10000))
            self._fallback_bytes = max(0, group.settings.get("uc", 1))
        elif word in ("plain", "pard"):
            for name in _CHARACTER_SETTINGS if word == "plain" else _PARAGRAPH_SETTINGS:
                group.settings.pop(name, None)
        elif word in ("nosupersub", "sub"):
            group.settings.pop("super", None)
        elif word in _PARAGRAPH_ENDS and group.destination == "text":
            if word == "cell" or not any(map(group.settings.get, ("deleted", "dropcapli"))):
                self._body.end_paragraph(self._look())
            self._cell += word == "cell"
        else:
            self._table_control(word, number)
            self._encoding_control(word, number)

    def _start_destination(self, word: str) -> None:
        if self._groups[-1].opened_by or len(self._groups) < 3:
            return  # a group has one destination, and the outermost is the document itself
        group = self._groups[-1]
        group.destination, group.opened_by = _DESTINATIONS.get(word, "skipped"), word
        if group.destination == "text":
            note = object() if word == "footnote" else None
            if note:
                self._body.anchor(note)
            else:
                group.settings["in_shape"] = 1
            self._body.open_aside(note)
            group.settings.pop("super", None)

    def _table_control(self, word: str, number: int) -> None:
        if word == "trowd":
            self._cell_colours = [0]
        elif word == "clcbpat":
            self._cell_colours[-1] = number
        elif word == "cellx":
            self._cell_colours.append(0)
        elif word == "row":
            self._cell = 0

    def _encoding_control(self, word: str, number: int) -> None:
        if word == "deff":
            self._default_font = number
        elif word == "ansicpg" and number != 1252:
            self._codec = _codec(number) or self._codec
        elif word in ("mac", "pc", "pca"):
            self._codec = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}[word]
        elif word in ("fcharset", "cpg"):
            codec = _codec(number if word == "cpg" else _CODE_PAGES.get(number, 0))
            if codec == DEFAULT_CODE_PAGE:
                codec = self._body.code_page or codec
            if codec:
                self._font_codecs[self._groups[-1].settings.get("f")] = codec

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.destination == "text" and not group.settings.get("deleted"):
            self._body.write(text, self._look())

    def _look(self) -> Look:
        get = self._groups[-1].settings.get
        cell = self._cell_colours[min(self._cell, len(self._cell_colours) - 1)]
        layers = (get("highlight"), get("chcbpat"), get("cb"), get("cbpat"), get("intbl") and cell)
        topmost = next(filter(None, map(self._colour, layers)), None)
        return Look(
            colour=self._colour(get("cf")),
            background=topmost or (None if get("in_shape") else self._page_colour),
            size=get("fs", 24) / 2,
            scale=(get("charscalex") or 100) / 100,
            concealed=bool(get("v")),
            raised=bool(get("super")),
            indent=get("li", 0) / 20,
            hangs=get("fi", 0) < 0,
            listed=bool(get("ls")),
        ).with_formatting(formatting_of_style_name(self._style_names.get(get("s"), "")))

    def _colour(self, index: int | None) -> Colour | None:
        """Index 0 is the automatic colour."""
        return self._colours[index] if index and 0 < index < len(self._colours) else None


def _codec(code_page: int) -> str | None:
    try:
        return codecs.lookup("mac_roman" if code_page == 10000 else f"cp{code_page}").name
    except LookupError:
        return None
