"""The server. It has no login, so it answers only its own page, on this machine."""

import json
import mimetypes
import re
from typing import Any

import apsw
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from sketchsql.errors import SketchError
from sketchsql.recognition.habit import CLASSES
from sketchsql.web.runner import Runner
from sketchsql.web.statements import STATEMENTS

MAX_REQUEST_BYTES = 4 * 2**20  # some 250,000 points: half an hour of drawing without a pause
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(runner: Runner, name: str, readonly: bool) -> Flask:
    """`name` is what the page calls the database."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as text/plain, which browsers refuse to run
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.before_request(_refuse_strangers)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api")
    def about() -> dict[str, Any]:
        return {"name": name, "readonly": readonly, "classes": CLASSES}

    @app.post("/api/<statement>")
    def run(statement: str) -> dict[str, Any]:
        if statement not in STATEMENTS:
            abort(404, "there is no such statement")
        if readonly and STATEMENTS[statement].writes:
            abort(403, "the database is open read-only")
        return runner.run(STATEMENTS[statement], _values())

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, Any], int]:
        too_large = f"the drawing is too large for the pad, whose limit is {MAX_REQUEST_BYTES // 2**20} MB"
        return {"error": too_large if error.code == 413 else error.description}, error.code or 500

    @app.errorhandler(SketchError)
    @app.errorhandler(apsw.Error)
    def failed(error: Exception) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 503 if isinstance(error, apsw.BusyError) else 400

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refuse_strangers() -> None:
    """Another site can reach loopback through its visitor's browser: by a form, a script, or a name that it rebinds."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        abort(403, "the pad answers only as 127.0.0.1 or localhost")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "the pad answers only its own page")
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        abort(403, "the pad answers only its own page; to open it, type or paste its address")


def _values() -> dict[str, object]:
    if request.mimetype != "application/json":  # a form cannot send this, and another site's script must first ask
        abort(415, "send JSON")
    try:
        values = json.loads(request.get_data())
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        abort(400, "send a JSON object of the statement's values")
    return values
