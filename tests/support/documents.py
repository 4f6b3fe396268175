"""Real files of each kind, made by the libraries that people make them with."""

import io

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

PROSE = (
    "Tide gauges along the northern coast have recorded sea level every six minutes since 1962. "
    "The record shows a rise of 3.2 mm a year, which is faster than the earlier estimate. "
    "Storm surges now reach the harbour wall about twice as often as they did at the start. "
)
SCAN = object()


def pdf(*pages, encrypt=None, title=None):
    """A page is its lines, or SCAN for a picture of one."""
    out = io.BytesIO()
    canvas = Canvas(out, encrypt=encrypt)
    canvas.setTitle(title or "untitled")
    for page in pages:
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 842)
        for number, line in enumerate(() if page is SCAN else page):
            canvas.setFontSize(18 if line.startswith("# ") else 10)
            canvas.drawString(40, 780 - 24 * number, line.removeprefix("# "))
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def page(body=f"<p>{PROSE}</p>", title="Tide gauges", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        '<nav><ul><li><a href="/shop">Visit our shop today</a></li></ul></nav>'
        f"<article>{body}</article><footer>Cookie settings</footer></body></html>"
    )
