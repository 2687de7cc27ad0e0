"""Running lines of JavaScript from a test, in Node or in a page."""

import base64
import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from sketchsql import Ink, SketchError

ROOT = Path(__file__).parents[2]
VITE = ["node", ROOT / "node_modules/vite/bin/vite.js"]


class Runtime:
    """Call it with the body of an async function, and its variables. A path becomes the file's bytes."""

    def __init__(self, send):
        self._send = send

    def __call__(self, code, **values):
        answer = json.loads(
            self._send(json.dumps({"code": code, "values": values}, default=_encode)), object_hook=_decode
        )
        if answer.get("error"):
            raise SketchError(answer["error"])
        assert "stack" not in answer, answer["stack"]
        return answer.get("result")


def _encode(value):
    if isinstance(value, Ink):
        return json.loads(value.to_json())
    return {"base64": base64.b64encode(value.read_bytes() if isinstance(value, Path) else value).decode()}


def _decode(value):
    if "base64" in value:
        return base64.b64decode(value["base64"])
    return int(value["bigint"]) if "bigint" in value else value


@contextmanager
def node(script):
    with subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:

        def send(request):
            print(request, file=process.stdin, flush=True)
            return process.stdout.readline()

        yield Runtime(send)
    assert process.returncode == 0  # and it has ended by itself


@contextmanager
def vite(*arguments):
    """The address of a Vite server."""
    command = [*VITE, *arguments, "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            plain = (re.sub(r"\x1b\[\d+m", "", line) for line in process.stdout)
            yield next(found[0] for line in plain if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()


@contextmanager
def visit(browser, address, **device):
    """A page. Whatever it throws or warns of fails the test, as does a request to any other server."""
    complaints = []
    with browser.new_context(**device) as context:
        context.on("weberror", lambda thrown: complaints.append(thrown.error.message))
        context.on("console", lambda message: message.type == "warning" and complaints.append(message.text))
        local = (address, f"blob:{address}", "data:")
        context.on("request", lambda request: request.url.startswith(local) or complaints.append(request.url))
        page = context.new_page()
        page.goto(address)
        yield page
    assert complaints == []
