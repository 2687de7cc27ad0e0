"""The stock sqlite3 shell: another tool, with none of our functions. It always runs in a process of its own."""

import json
import shutil
import subprocess
import sys

import pytest


def shell(path, script):
    """The rows of the script's one query, if it has one."""
    text = run_shell(path, script, "-json")
    return [tuple(row.values()) for row in json.loads(text)] if text.strip() else []


def run_shell(path, script, *options):
    if shutil.which("sqlite3") is None:
        pytest.skip("the sqlite3 shell is not installed")
    done = subprocess.run(["sqlite3", "-bail", *options, path], input=script, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def literal(ink):
    return f"'{ink.to_json()}'"


def command(*words, stdin=None):
    """Our own command line, in a process of its own."""
    line = [sys.executable, "-m", "sketchsql", *map(str, words)]
    return subprocess.run(line, input=stdin, capture_output=True, text=True)
