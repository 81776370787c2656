"""A fence's result for LaTeX."""

import hashlib
from pathlib import Path

from qldsl.embed.ready import Parts
from qldsl.render.text import sections as text
from qldsl.render.typeset import blocks, images, latex
from qldsl.source.writing import write_file


def tables(parts: Parts) -> str:
    """All but the picture and any plain text."""
    report = parts.report
    return latex.typeset([text.caption(report), *blocks.of_sections(report, report.sections)]) if report else ""


def picture_file(svg: str, folder: Path, format: str = "pdf") -> Path:
    """Named after its content, so that pages can share a folder."""
    path = folder / f"qldsl-{hashlib.sha256(svg.encode()).hexdigest()[:16]}.{format}"
    folder.mkdir(parents=True, exist_ok=True)
    write_file(path, images.pdf(svg) if format == "pdf" else images.png(svg))
    return path


def declarations() -> str:
    """For a preamble, so that pdflatex can set the signs in a world's source and in a trace."""
    each = (rf"\DeclareUnicodeCharacter{{{ord(sign):04X}}}{{{code}}}" for sign, code in latex.SYMBOLS.items())
    return "\n".join([r"\ifdefined\DeclareUnicodeCharacter", *each, r"\fi", ""])
