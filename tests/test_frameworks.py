"""The pages on Django and SQLAlchemy, run against the real packages under threaded servers."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from shell import shell

from sketchsql.cli import main

DOCS = Path(__file__).parents[1] / "docs"
SERVE = """
print((server := make_server("127.0.0.1", 0, application, threaded=True)).server_port, flush=True)
server.serve_forever()
"""
DJANGO = """
import os
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from werkzeug.serving import make_server
application = get_wsgi_application()
call_command("makemigrations", "notes", verbosity=0)
call_command("migrate", verbosity=0)
"""
SETTINGS = """
SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF = "test", ["127.0.0.1"], "urls"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "notes"]  # their migrations rebuild tables
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
"""
URLS = """
from django.urls import path
from notes import views
urlpatterns = [path("save", views.save), path("find", views.find)]
"""
FLASK = """
from flask import Flask, request
from werkzeug.serving import make_server
application = Flask("notes")
application.post("/save", endpoint="save")(lambda: save(request.form.get("text"), request.form["ink"]) or {})
application.post("/find", endpoint="find")(lambda: {"notes": [{"text": text} for text in find(request.form["ink"])]})
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)


@contextmanager
def serving(folder, program):
    with subprocess.Popen([sys.executable, "-c", program + SERVE], cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            address, opener = f"http://127.0.0.1:{int(server.stdout.readline())}", build_opener(ProxyHandler({}))
            yield lambda name, **form: json.load(opener.open(f"{address}/{name}", urlencode(form).encode(), 120))
        finally:
            server.kill()


def use(post, file, table, samples):
    def visit(number):
        ink = samples[number].ink.to_json()
        post("save", text=f"note {number}", ink=ink, label=samples[number].label)
        return post("find", ink=ink)["notes"][0]["text"]

    [(before,)] = shell(file, "SELECT count(*) FROM sketches")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(visit, range(20))) == [f"note {number}" for number in range(20)]
    for form in ({"ink": samples[30].ink.to_json()}, {"text": "no ink", "ink": "[]"}):  # one of the two rows fails
        with pytest.raises(HTTPError) as refusal:
            post("save", **form)
        refusal.value.close()
    counts = " UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in (table, "sketches", "sketch_vectors"))
    assert shell(file, counts) == [(before + 20,)] * 3
    assert main(["check", str(file)]) == 0


def test_django(tmp_path, samples):
    pytest.importorskip("django")
    (tmp_path / "notes").mkdir()
    files = {re.match(r"# ([\w/.]+)", code)[1]: code for code in blocks("django.md", "py")}
    files |= {"settings.py": files["settings.py"] + SETTINGS, "urls.py": URLS, "notes/__init__.py": ""}
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    with serving(tmp_path, DJANGO) as post:
        use(post, tmp_path / "site.db", "notes_note", samples)
        assert post("find", ink=samples[0].ink.to_json())["label"] == samples[0].label


def test_sqlalchemy(tmp_path, samples):
    pytest.importorskip("sqlalchemy")
    with serving(tmp_path, "\n".join(blocks("sqlalchemy.md", "python")[:2]) + FLASK) as post:
        use(post, tmp_path / "notes.db", "notes", samples)
