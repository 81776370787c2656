"""A small file of each format, and what the tests of formats share."""

import io

import numpy as np
import openpyxl
import pytest
from PIL import Image

import qldsl

MOVING_AI = "type octile\nheight 4\nwidth 5\nmap\n..G.T\n.@.S.\n..WW.\nO.WW.\n"
BLOCK_MAZE = "#S#####\n#   # #\n### # #\n#     #\n#####E#\n"
POST_MAZE = """\
o---o---o---o
| G     |   |
o---o   o   o
|       |   |
o   o---o   o
| S         |
o---o---o---o
"""
MATRIX = "-1,0,-1\n0,-1,100\n-1,0.5,100\n"
LABELLED = "room,hall,den,yard\nhall,-1,0,-1\nden,0,-1,100\nyard,-1,0.5,100\n"
TRANSITIONS = "state,action,chance,next_state,reward\na,go,0.5,a,-1\na,go,0.5,b,-1\nb,go,1,home,5\nb,jump,1,pit,-9\n"
ROS = "image: floor.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
GREYS = [[254, 254, 0], [205, 254, 254]]
PGM = b"P5\n# a comment\n3 2\n255\n" + bytes(grey for row in GREYS for grey in row)


def picture(pixels, mode=None, kind="PNG", dtype=np.uint8):
    image, out = Image.fromarray(np.array(pixels, dtype)), io.BytesIO()
    (image.convert(mode) if mode else image).save(out, kind)
    return out.getvalue()


def saved(write, *arguments, **keywords):
    out = io.BytesIO()
    write(out, *arguments, **keywords)
    return out.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book.save)


FILES = {
    "terrain.map": MOVING_AI.encode(),
    "blocks.txt": BLOCK_MAZE.encode(),
    "posts.txt": POST_MAZE.encode(),
    "bare.csv": MATRIX.encode(),
    "labelled.csv": LABELLED.encode(),
    "rows.csv": TRANSITIONS.encode(),
    "floor.yaml": ROS.encode(),
    "floor.pgm": PGM,
    "plan.png": picture([[255, 0, 255], [255, 255, 255]]),
}


def save(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def load(folder, name, content, **keywords):
    return qldsl.load(save(folder, name, content), **keywords)


def refusal(folder, name, content, **keywords):
    """The one diagnostic that the file gets."""
    with pytest.raises(qldsl.WorldError) as caught:
        load(folder, name, content, **keywords)
    (diagnostic,) = caught.value.diagnostics
    return diagnostic


def values(world):
    return dict(zip(world.states, np.nan_to_num(world.solve().V, nan=-12345).round(7).tolist()))
