"""sketchsql serve"""

import argparse
import logging
import os
import socket
import sys
import webbrowser
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from sketchsql.cli.common import open_existing
from sketchsql.cli.output import printable
from sketchsql.database import connect
from sketchsql.errors import SketchError
from sketchsql.web.runner import Runner

_HOST, _PORT = "127.0.0.1", 8765


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="it is made if it does not exist")
    parser.add_argument("--port", type=int, help=f"default: {_PORT}, or any free port if that is taken")
    parser.add_argument("--readonly", action="store_true", help="never write to the database")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> int:
    if not find_spec("flask"):
        raise SketchError("serve needs Flask: pip install 'sketchsql[serve]'")
    from werkzeug.serving import make_server

    from sketchsql.web.app import create_app

    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # or it prints several lines for each stroke
    with _listen(args.port) as listener:
        new = not os.path.exists(args.db)
        db = connect(args.db, readonly=args.readonly) if args.readonly or new else open_existing(args.db)
        readonly, port = db.readonly("main"), listener.getsockname()[1]
        with closing(Runner(db)) as runner:
            app = create_app(runner, Path(args.db).name, readonly)
            server = make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
            address, note = f"http://{_HOST}:{port}/", " (new)" if new else " (read-only)" if readonly else ""
            print(f"Serving {printable(args.db)}{note} at {address} until Ctrl-C.", flush=True)
            if not args.no_browser and _has_desktop():
                webbrowser.open(address)
            server.serve_forever()
    return 0


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_HOST, _PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return socket.create_server((_HOST, 0))
        raise SketchError(f"cannot listen on port {port}: {error}") from None


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    screen = sys.platform in ("darwin", "win32") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and bool(screen)
