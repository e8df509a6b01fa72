"""Serve the explorer to this computer alone, reading the run file as the page asks."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import flask
from werkzeug.exceptions import BadRequest, HTTPException, NotFound
from werkzeug.serving import WSGIRequestHandler, make_server

from neat_k2.errors import NeatK2Error
from neat_k2.runs.run import Run, open_run
from neat_k2.viewer import answers, details
from neat_k2.viewer.page import page
from neat_k2.viewer.values import Answer, to_json

_LOOPBACK = "127.0.0.1"


class Viewer:
    """The explorer's server, which runs in the background until it is closed.

        with Viewer("xor.k2run") as viewer:
            input(f"Open {viewer.url}, and press Enter when you are done. ")

    `run` is the id of the run to show first, and `port` 0 takes any free port.
    """

    def __init__(self, path: str | os.PathLike[str], run: int | None = None, port: int = 0) -> None:
        with ExitStack() as stack:
            first = stack.enter_context(open_run(path, run))
            self._path = first.path.absolute()
            self._runs = {None: first, first.id: first}
            self._opening = threading.Lock()
            with _listen(port) as listener:
                options: dict[str, Any] = {"request_handler": _Quiet, "fd": listener.fileno()}
                server = make_server(_LOOPBACK, port, self._app(), threaded=True, **options)
                self.url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
            self._thread = threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True)
            self._thread.start()
            self._server, self._open = server, stack.pop_all()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop serving, and let go of the port and the file."""
        self._server.shutdown()
        self._thread.join()
        self._open.close()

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
        if question not in _QUESTIONS:
            raise NotFound()
        run = _whole("run") if "run" in flask.request.args else None
        with self._opening:
            if run not in self._runs:
                self._runs[run] = self._open.enter_context(open_run(self._path, run))
        return _json(_QUESTIONS[question](self._runs[run]))


def _listen(port: int) -> socket.socket:
    """Bind the port here, since werkzeug would end the process if it were busy."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise OSError(f"Cannot use port {port}: {error.strerror}. Choose another.") from error


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Say nothing: the page asks for news every second."""


def _summary(run: Run) -> Answer:
    run.refresh()
    return answers.summary(run, run.generations[_whole("start") :])


_QUESTIONS: dict[str, Callable[[Run], Answer]] = {
    "summary": _summary,
    "kin": lambda run: answers.kin(run, _whole("key"), _text("view"), _whole("depth")),
    "story": lambda run: answers.story(run, _whole("key")),
    "members": lambda run: answers.members(run, _whole("generation")),
    "detail": lambda run: details.detail(run, _whole("key")),
    "origins": lambda run: details.origins(run, _whole("key")),
    "figure": lambda run: details.figure(run, _text("kind"), _whole("key")),
}


def _text(name: str) -> str:
    return flask.request.args.get(name, "")


def _whole(name: str) -> int:
    value = flask.request.args.get(name, type=int)
    if value is None:
        raise BadRequest(f"The {name} must be a whole number.")
    return value


def _json(answer: Answer, status: int = 200) -> flask.Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return flask.Response(to_json(answer), status, headers, mimetype="application/json")
