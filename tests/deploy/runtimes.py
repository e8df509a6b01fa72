"""Run exported files in their real runtimes. Each function takes a path and rows of inputs, and
returns the outputs of two passes over the rows, with a reset between them."""

import json
import os
import runpy
import shutil
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
C_MAIN = """
#include <stdio.h>
#include "%s"
static player_state state;
static double inputs[PLAYER_NUM_INPUTS], outputs[PLAYER_NUM_OUTPUTS];
int main(void) {
    for (int row = 0; fread(inputs, sizeof inputs, 1, stdin); row++) {
        if (row == %d) player_reset(&state);
        player_activate(&state, inputs, outputs);
        fwrite(outputs, sizeof outputs, 1, stdout);
    }
    return 0;
}
"""
JS_MAIN = """
import { readFileSync } from "node:fs";
const { Network } = await import(process.argv[1]);
const network = new Network(), rows = JSON.parse(readFileSync(0));
const pass = () => rows.map((row) => network.activate(row).map(String));
const first = pass();
network.reset();
console.log(JSON.stringify([first, pass()]));
"""


def program(name):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return name


def node(script, path, given=b""):
    module = path.with_suffix(".mjs")  # outside a package, node takes .js for an older kind
    shutil.copy(path, module) if module != path else None
    command = [program("node"), "--input-type=module", "-e", script, module.as_uri()]
    return json.loads(subprocess.check_output(command, input=given))


def compiled(source, folder, compiler=("gcc", "-std=c99")):
    (folder / "main.c").write_text(source)
    command = [program(compiler[0]), *compiler[1:], *STRICT, "main.c", "-o", "main", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "main"


def run_python(path, rows):
    network = runpy.run_path(str(path))["Network"]()
    first = [network.activate(row) for row in rows]
    network.reset()
    return np.array([first, [network.activate(row) for row in rows.tolist()]])


def run_javascript(path, rows):
    return np.array(node(JS_MAIN, path, json.dumps(rows.tolist()).encode()), float)


def run_c(path, rows):
    main = compiled(C_MAIN % (path.name, len(rows)), path.parent)
    outputs = subprocess.check_output([main], input=2 * rows.astype(float).tobytes())
    return np.frombuffer(outputs).reshape(2, len(rows), -1)


def run_onnx(path, rows):
    """Both passes at once, as a batch of two."""
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    state = {each.name: np.zeros((2, each.shape[1]), "f4") for each in session.get_inputs()[1:]}
    outputs = []
    for row in rows.astype("f4").reshape(len(rows), -1):
        result, *kept = session.run(None, {"inputs": np.stack([row, row]), **state})
        state = dict(zip(state, kept, strict=True))
        outputs.append(result)
    return np.stack(outputs, axis=1)


RUNTIMES = {".py": run_python, ".js": run_javascript, ".c": run_c, ".onnx": run_onnx}
