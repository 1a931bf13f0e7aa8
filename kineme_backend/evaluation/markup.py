"""The parts of an HTML report, which needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from .report import Table

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 70em; margin: 2em auto;
       padding: 0 1em }
h2 { font-size: 1.15em; margin: 1.8em 0 0.4em }
p, figcaption { color: #4a5565; margin: 0.2em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { text-align: left; padding: 0.25em 1.4em 0.25em 0; border-bottom: 1px solid #dde2e8; white-space: nowrap }
figure { display: inline-table; margin: 0.8em 2em 0.8em 0; break-inside: avoid }
figcaption { display: table-caption; caption-side: bottom; font-size: 0.9em }
img { max-width: 100% }
.caution { color: #1c2430; background: #fff4e0; border-left: 4px solid #d98a00; padding: 0.5em 0.8em }
.lead, .methods { color: #1c2430 }
table { font-size: 0.88em }
th { white-space: normal; vertical-align: bottom }
th, td { padding-right: 1.1em }
.lead { font-size: 1.1em }
p { max-width: 56em }
p + p, p + table, table + p { margin-top: 0.7em }
</style>"""


def document(title: str, parts: Iterable[str]) -> str:
    return "\n".join([_HEAD, f"<title>{escape(title)}</title>", f"<h1>{escape(title)}</h1>", *parts, "</html>"])


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if kind else f"<p>{escape(text)}</p>"


def table(content: Table) -> str:
    """Under its title, if it has one."""

    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    rows = [row(content.header, "th"), *(row(cells, "td") for cells in content.rows)]
    return "\n".join([heading(content.title) * bool(content.title) + "<table>", *rows, "</table>"])


def figure(svg: bytes, caption: str) -> str:
    picture = f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
    return f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"
