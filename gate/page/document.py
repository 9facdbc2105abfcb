"""The page as one HTML document that can load nothing from anywhere."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from gate.model import Brief
from gate.page.content import brief_data

_STYLES = ("base.css", "reading.css", "answering.css")
_SCRIPTS = (
    "dom.js", "card.js", "form.js", "guidelines.js", "pace.js", "shell.js", "screens.js",
    "practice.js", "item.js", "rating.js", "stored.js", "start.js",
)  # fmt: skip
_DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="color-scheme" content="light dark">
<title>Rating</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript. Open it in a web browser, not in a preview.</noscript>
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</body>
</html>
"""


def build_page(brief: Brief | None, data: object, transport: str, connects: bool = False) -> str:
    """`transport` is a script that calls `Gate.start`; see assets/start.js.

    It finds the brief in `Gate.brief` and `data` in `Gate.data`. With `connects`, it may send
    requests to the page's own origin.
    """
    style = "".join(map(_asset, _STYLES))
    page = "".join(map(_asset, _SCRIPTS))
    script = f'"use strict";\nconst Gate = (() => {{\n{page}\nreturn api;\n}})();\n{transport}'
    policy = [
        "default-src 'none'",
        f"script-src {_digest(script)}",
        f"style-src {_digest(style)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        *(["connect-src 'self'"] if connects else []),
    ]
    embedded = json.dumps({"brief": brief and brief_data(brief), "data": data})
    return _DOCUMENT.format(
        policy="; ".join(policy), style=style, data=embedded.replace("<", "\\u003c"), script=script
    )


def _asset(name: str) -> str:
    return (files("gate.page") / "assets" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
