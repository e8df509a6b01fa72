"""Serve the explorer to this computer alone, reading the run file as the page asks."""

from __future__ import annotations

import os
import socket
import threading
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import flask
from werkzeug.exceptions import BadRequest, Conflict, HTTPException, NotFound
from werkzeug.serving import WSGIRequestHandler, make_server

from neat_k2.errors import NeatK2Error
from neat_k2.viewer import answers
from neat_k2.viewer.page import page
from neat_k2.viewer.questions import ABOUT_A_GENOME, ABOUT_A_RUN
from neat_k2.viewer.subject import Subject, Subjects
from neat_k2.viewer.values import Answer, to_json

_LOOPBACK = "127.0.0.1"


class Viewer(AbstractContextManager["Viewer"]):
    """The explorer's server, which runs in the background until it is closed.

        with Viewer("xor.k2run") as viewer:
            input(f"Open {viewer.url}, and press Enter when you are done. ")

    `run` is the id of a run to show in place of the latest, and `port` 0 takes any free port.
    """

    def __init__(self, path: str | os.PathLike[str], run: int | None = None, port: int = 0) -> None:
        self._path, self._first_run = Path(path).absolute(), run
        self._subjects = Subjects(self._path)
        self._subjects.open(run)  # a bad file is reported here, not in the browser
        with _listen(port) as listener:
            options: dict[str, Any] = {"request_handler": _Quiet, "fd": listener.fileno()}
            self._server = make_server(_LOOPBACK, port, self._app(), threaded=True, **options)
            self.url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)
        self._thread.start()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop serving, and let go of the port and the file."""
        self._server.shutdown()
        self._thread.join()
        self._subjects.keep(None)

    def _app(self) -> flask.Flask:
        app = flask.Flask(__name__, static_folder=None)
        # A web site can point its own name at 127.0.0.1; the Host header gives it away.
        app.config["TRUSTED_HOSTS"] = [_LOOPBACK, "localhost"]
        document = page(self._path.name)
        app.add_url_rule("/", "page", lambda: document)
        app.add_url_rule("/api/<question>", "api", self._answer)
        app.register_error_handler(NeatK2Error, lambda error: _json({"error": str(error)}, 404))
        app.register_error_handler(
            HTTPException, lambda error: _json({"error": error.description}, error.code)
        )
        return app

    def _answer(self, question: str) -> flask.Response:
        given = flask.request.args
        subject = self._subjects.open(_whole("run") if "run" in given else self._first_run)
        if given.get("file", subject.identity["file"]) != subject.identity["file"]:
            raise Conflict("The run file has been replaced.")
        if given.get("since") == subject.identity["revision"]:
            return _json(subject.identity)
        self._subjects.keep(subject)
        return _json(_ask(question, subject))


def _ask(question: str, subject: Subject) -> Answer:
    run = subject.run
    if question == "summary":
        return subject.identity | answers.summary(run, run.generations[_whole("start") :])
    if question == "kin":
        return answers.kin(run, _whole("of"), flask.request.args.get("view", ""), _whole("depth"))
    if question == "members":
        return answers.members(run, _whole("of"))
    if question in ABOUT_A_RUN:
        return ABOUT_A_RUN[question](subject)
    if question in ABOUT_A_GENOME:
        return ABOUT_A_GENOME[question](subject, _whole("of"))
    raise NotFound()


def _listen(port: int) -> socket.socket:
    """Bind the port here, since werkzeug would end the process if it were busy."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise OSError(f"Cannot use port {port}: {error.strerror}. Choose another.") from error


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Say nothing: the page asks for news every second."""


def _whole(name: str) -> int:
    value = flask.request.args.get(name, type=int)
    if value is None:
        raise BadRequest(f"The value of {name!r} must be a whole number.")
    return value


def _json(answer: Answer, status: int = 200) -> flask.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return flask.Response(to_json(answer), status, headers, mimetype="application/json")
