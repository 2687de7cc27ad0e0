"""The server. It has no login, so it answers only its own page, on this machine."""

import json
import mimetypes
import re

import apsw
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from sketchsql.errors import SketchError
from sketchsql.thumbnail import media_type
from sketchsql.web.rows import MOST_ROWS
from sketchsql.web.runner import Reply, Runner
from sketchsql.web.statements import STATEMENTS

MAX_REQUEST_BYTES = 4 * 2**20  # some 200,000 points: half an hour of drawing without a pause
MAX_UPLOAD_BYTES = 32 * 2**20  # one file; a phone's photograph has under 15 MB
_MOST_FILES = 10_000  # that the page takes in one drop
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# A stranger's SVG is harmless in an <img>. Asked for in any other way, it is saved, not opened, and could run nothing.
_ORIGINAL_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'",
    "Content-Disposition": "attachment",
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
    def about() -> Reply:
        limits = {"rows": MOST_ROWS, "files": _MOST_FILES, "megabytes": MAX_UPLOAD_BYTES // 2**20}
        return {"name": name, "readonly": readonly, "version": runner.version(), "limits": limits}

    def must_be_writable() -> None:
        if readonly:
            abort(403, "the database is open read-only")

    @app.post("/api/<statement>")
    def run(statement: str) -> Reply:
        if statement not in STATEMENTS:
            abort(404, "there is no such statement")
        if STATEMENTS[statement].writes:
            must_be_writable()
        return runner.run(STATEMENTS[statement], _values())

    @app.get("/original/<sketch>")
    def original(sketch: str) -> Response:
        picture = runner.original(sketch)
        if not (kind := media_type(picture)):
            abort(404, "that sketch has no original picture")
        return Response(picture, content_type=kind)

    @app.post("/api/undo")
    def undo() -> Reply:
        must_be_writable()
        return runner.undo(_values().get("token"))

    @app.post("/file/ink")
    def read_file() -> Reply:
        return runner.read_file(_file())

    @app.post("/file/import")
    def import_file() -> Reply:
        must_be_writable()
        return runner.import_file(_file(), request.args)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Reply, int]:
        too_large = f"that is too large for the pad, whose limit is {(request.max_content_length or 0) // 2**20} MB"
        return {"error": too_large if error.code == 413 else error.description}, error.code or 500

    @app.errorhandler(SketchError)
    @app.errorhandler(apsw.Error)
    def failed(error: Exception) -> tuple[Reply, int]:
        return {"error": str(error)}, 503 if isinstance(error, apsw.BusyError) else 400

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "original":
            response.headers.update(_ORIGINAL_HEADERS)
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


def _body(mimetype: str) -> bytes:
    if request.mimetype != mimetype:  # a form can send neither of ours, and another site's script must first ask
        abort(415, f"send {mimetype}")
    return request.get_data()


def _file() -> bytes:
    request.max_content_length = MAX_UPLOAD_BYTES
    return _body("application/octet-stream")


def _values() -> dict[str, object]:
    try:
        values = json.loads(_body("application/json"))
    except ValueError, RecursionError:
        values = None
    if not isinstance(values, dict):
        abort(400, "send a JSON object of the statement's values")
    return values
