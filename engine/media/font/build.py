"""Makes a subset of Inter with tabular digits, plain kerning and card suits.

Usage: pip install fonttools skia-pathops uharfbuzz
       python build.py path/to/Inter-Bold.otf label
       python build.py path/to/Inter-Regular.otf panel
"""

import sys
from pathlib import Path

import pathops
import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import newTable
from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0

RANGES = [(0x20, 0x7E), (0xA0, 0x17F), (0x218, 0x21B), (0x384, 0x3CE), (0x400, 0x45F), (0x490, 0x491),
          (0x2010, 0x2044), (0x2070, 0x2089), (0x20A9, 0x20AC), (0x2116, 0x2122), (0x2190, 0x245F), (0x25A0, 0x2764)]


def disc(x, y, r):
    return f"M{x - r} {y}a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0z"


# Symbols that Inter lacks, as overlapping shapes in a square of 100 with y up.
STEM = "M47 45Q46 12 33 0H67Q54 12 53 45z"
DRAWN = {
    "♦": ["M50 -2Q68 27 90 50Q68 73 50 102Q32 73 10 50Q32 27 50 -2z"],
    "♣": [disc(50, 77, 23), disc(25, 41, 23), disc(75, 41, 23), disc(50, 50, 12), STEM],
    "♠": ["M50 102C35 78 5 64 5 40C5 14 40 10 50 36C60 10 95 14 95 40C95 64 65 78 50 102z", STEM],
    "♪": [disc(34, 18, 19), "M42 18H53V72Q76 68 76 42Q98 76 53 100H42z"],
}

source, role = Path(sys.argv[1]), sys.argv[2]
face = hb.Face(hb.Blob.from_file_path(str(source)))
font = hb.Font(face)


def shape(text):
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer, {"tnum": text.isdigit(), "calt": False, "liga": False})
    return buffer.glyph_infos[0].codepoint, sum(p.x_advance for p in buffer.glyph_positions)


def add(name, advance, path):
    pen = T2CharStringPen(advance, None)
    path.draw(pen)
    outlines[name], metrics[name] = pen.getCharString(), (advance, round(path.bounds[0]))


outlines, metrics, names = {}, {}, {}
add(".notdef", face.upem // 2, pathops.Path())
for code in (c for low, high in RANGES for c in range(low, high + 1) if font.get_nominal_glyph(c)):
    glyph, advance = shape(chr(code))
    path = pathops.Path()
    font.draw_glyph_with_pen(glyph, path.getPen())
    path.simplify()  # A distance field needs outlines that do not overlap.
    names[code] = f"uni{code:04X}"
    advance = shape("0")[1] if chr(code) in "0123456789" else advance
    add(names[code], advance, path)
for symbol, shapes in DRAWN.items():
    union = pathops.Path()
    for outline in shapes:
        path = pathops.Path()
        parse_path(outline, TransformPen(path.getPen(), (21, 0, 0, 21, 150, -20)))
        union = pathops.op(union, path, pathops.PathOp.UNION)
    names[ord(symbol)] = f"uni{ord(symbol):04X}"
    add(names[ord(symbol)], 2400, union)

kerning = KernTable_format_0()
kerning.coverage, kerning.kernTable = 1, {}
letters = [chr(c) for c in range(0x21, 0x7F) if not chr(c).isdigit()]
for a, b in ((a, b) for a in letters for b in letters):
    if abs(gap := shape(a + b)[1] - shape(a)[1] - shape(b)[1]) >= 24:
        kerning.kernTable[names[ord(a)], names[ord(b)]] = gap

out = FontBuilder(face.upem, isTTF=False)
out.setupGlyphOrder(list(outlines))
out.setupCharacterMap(names)
out.setupCFF(f"Kugi{role.title()}", {}, outlines, {})
out.setupHorizontalMetrics(metrics)
out.setupHorizontalHeader(ascent=2728, descent=-680)
out.setupNameTable({"familyName": f"Kugi {role.title()}", "styleName": source.stem.split("-")[-1],
                    "licenseDescription": "OFL-1.1", "copyright": "Copyright 2020 The Inter Project Authors"})
out.setupOS2()
out.setupPost()
out.font["kern"] = newTable("kern")
out.font["kern"].version, out.font["kern"].kernTables = 0, [kerning]
out.save(Path(__file__).with_name(f"{role}.otf"))
