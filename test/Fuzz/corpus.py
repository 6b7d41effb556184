"""The seeds and the dictionary of each fuzz target, made from the project's files."""

import base64
import hashlib
import io
import json
import re
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "test/Fuzz/Inputs"
RUNTIME_INPUTS = ROOT / "test/Runtime/Inputs"

sys.path += [str(ROOT / folder) for folder in ("test", "test/Sim", "test/TileIR")]
import seeds as tileir  # noqa: E402
import test_scalar  # noqa: E402

PTX_HEADER = ".version 8.8\n.target sm_120a\n.address_size 64\n"
EDGES = [str(n) for bits in (31, 32, 63, 64) for n in (2**bits - 1, 2**bits)]


def find_literals(*patterns):
    """Returns the short string literals of some C++ files, which are keywords."""
    return {
        word
        for pattern in patterns
        for path in ROOT.glob(pattern)
        for word in re.findall(r'"([\w.:%]{1,32})"', path.read_text())
    }


def ptx_seeds():
    yield (RUNTIME_INPUTS / "kernels.ptx").read_bytes()
    for module in (INPUTS / "declarations.ptx").read_text().split("\n\n")[1:]:
        yield (PTX_HEADER + module).encode()
    for line in (INPUTS / "statements.ptx").read_text().splitlines()[1:]:
        yield f"{{{line}}}".encode()
    for table in ("INTEGER", "BITS", "FLOAT", "COMPARISON", "CONVERSION", "MEMORY"):
        for row in getattr(test_scalar, table).strip().splitlines():
            yield test_scalar.expand(row.split(" = ")[0], 0).encode()


def ptx_words():
    words = find_literals("lib/Sim/PTX/*.cpp", "lib/Sim/Instructions/*")
    modifiers = {f".{word}" for word in words if word[0].isalnum()}
    return words | modifiers | {", %r0", ", %d0", ", %p0", ", {%r0, %r1}", ", [%d0]"}


def dump(document):
    return json.dumps(document, separators=(",", ":")).encode()


def bundle_seeds():
    for path in sorted(RUNTIME_INPUTS.glob("*.bundle")):
        bundle = json.loads(path.read_bytes())
        # Mutations would be wasted on the code, which the reader only stores.
        for module in bundle["modules"]:
            module["ptx"] = "é\n"
            module["cubin"] = base64.b64encode(b"\x7fELF").decode()
            module["cubin_sha256"] = hashlib.sha256(b"\x7fELF").hexdigest()
        yield dump(bundle)
        yield dump(bundle | {"kernels": []})

    # A manifest is of the newest version. Each seed has one part of a variant.
    kernel = bundle["kernels"][0]
    yield dump(kernel)
    for variant in kernel["variants"]:
        bare = variant | {"assumptions": [], "parameters": []}
        for key in ("assumptions", "parameters"):
            for part in variant[key]:
                yield dump(kernel | {"variants": [bare | {key: [part]}]})


def bundle_words():
    words = find_literals("lib/Runtime/Bundle*")
    return {f'"{word}"' for word in words} | {"null", "true", "false", ",0", "1e19"}


def npy_seeds():
    values = np.array([0, 1, -2, 500, np.inf, np.nan], "<f4")
    arrays = [np.arange(6, dtype=code) for code in ("i1", "<i2", ">i4", "<i8")]
    arrays += [values.astype(code) for code in ("<f2", "<f4", ">f4", ">f8")]
    arrays += [values.reshape(1, 2, 3).T, values[:0].reshape(0, 3), np.array(1.5)]
    for index, array in enumerate(arrays):
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version=(index % 3 + 1, 0))
        yield file.getvalue()


def npy_words():
    return find_literals("tools/tile-run/Npy.cpp") | {"0,", "1,", "L,", "'>f2'"}


def tileir_words():
    return {"_Kt1_A2", "_3s8t1", "%d", "%u", "allow_tma", "occupancy", "default"}


SEEDS = {
    "bundle": bundle_seeds,
    "npy": npy_seeds,
    "ptx": ptx_seeds,
    "tileir": tileir.collect,
}
WORDS = {
    "bundle": bundle_words,
    "npy": npy_words,
    "ptx": ptx_words,
    "tileir": tileir_words,
}


def write_seeds(target, folder):
    """Returns the paths of the files."""
    paths = []
    for index, seed in enumerate(SEEDS[target]()):
        paths.append(folder / f"seed-{index}")
        paths[-1].write_bytes(seed)
    return paths


def write_dictionary(target, path):
    words = sorted(WORDS[target]().union(EDGES))
    path.write_text("".join(f"{json.dumps(word)}\n" for word in words))
