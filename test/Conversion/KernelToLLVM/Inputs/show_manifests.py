"""Prints the manifests in the IR on standard input, one fact a line.

The steps of the launch's program are expanded to expressions, so that tests do
not depend on their numbers.
"""

import json
import re
import sys


def expand_steps(steps, names):
    expressions = []
    for step in steps:
        kind = step["kind"]
        if kind == "constant":
            text = str(step["value"])
        elif kind == "scalar":
            text = names[step["argument"]]
        elif kind in ("size", "stride"):
            text = f"{kind}({names[step['argument']]}, {step['dimension']})"
        else:
            text = f"{kind}({expressions[step['lhs']]}, {expressions[step['rhs']]})"
        expressions.append(text)
    return expressions


def show_variant(variant, names):
    steps = expand_steps(variant["steps"], names)
    tables = {
        "argument": names,
        "other": names,
        "lhs": steps,
        "rhs": steps,
        "step": steps,
    }
    for group in ("assumption", "parameter"):
        for entry in variant[group + "s"]:
            fields = (
                tables[key][value] if key in tables else f"{key}={value}"
                for key, value in entry.items()
                if key != "kind"
            )
            print(group, entry["kind"], *fields)
    grid = variant["grid_steps"]
    print("grid", [steps[step] for step in grid] if grid else "from the caller")
    print("block", variant["block"], "shared_bytes", variant["shared_bytes"])
    if variant.get("extra_shared_step") is not None:
        print("extra shared bytes", steps[variant["extra_shared_step"]])
    print("symbol", variant["symbol"], "cluster", variant["cluster"])


def show(manifest):
    print(f"kernel @{manifest['name']}")
    for argument in manifest["arguments"]:
        print("argument", *(f"{key}={value}" for key, value in argument.items()))
    names = [argument["name"] for argument in manifest["arguments"]]
    for variant in manifest["variants"]:
        show_variant(variant, names)


for escaped in re.findall(r'manifest = "([^"]*)"', sys.stdin.read()):
    show(json.loads(re.sub(r"\\(\w\w)", lambda byte: chr(int(byte[1], 16)), escaped)))
