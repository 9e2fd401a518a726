"""Levenberg-Marquardt on NIST's certified nonlinear regression problems."""

import re

import numpy as np
import torch
from problems import Problem

from aqlib.solvers import LevenbergMarquardt
from aqlib.solvers.training import train

FUNCTIONS = {"exp": torch.exp, "cos": torch.cos, "sin": torch.sin, "arctan": torch.atan}


def read_problem(path):
    """The residual function, as the file spells it, and the columns start 1, start 2, certified."""
    text = path.read_text()
    logged, formula = re.search(r"Model:.*?(log\[)?y\]?\s+=(.*?)\+\s+e\s", text, re.DOTALL).groups()
    model = compile(f"({formula})".replace("[", "(").replace("]", ")"), path.name, "eval")
    table = np.loadtxt(re.findall(r"^\s+b\d =(.*)", text, re.MULTILINE))
    y, *x = torch.tensor(np.loadtxt(path, skiprows=60).T)
    names = FUNCTIONS | {"pi": np.pi, "x": x[0], "x1": x[0], "x2": x[-1]}

    def residuals(b):
        parameters = {f"b{i}": value for i, value in enumerate(b, 1)}
        return eval(model, names, parameters) - (y.log() if logged else y)

    return residuals, torch.tensor(table.T[:3])


def test_at_least_50_of_54_starts_reach_the_certified_values(real_data):
    reached = {}
    for path in sorted((real_data / "nist").glob("*.dat")):
        residuals, (*starts, certified) = read_problem(path)
        for number, start in enumerate(starts, 1):
            solver = LevenbergMarquardt(min_gradient=0)
            found = train(solver, Problem(residuals, start), epochs=1000).weights
            reached[path.stem, number] = torch.allclose(found, certified, rtol=1e-5, atol=0)
    assert len(reached) == 54
    assert sum(reached.values()) >= 50, [name for name in reached if not reached[name]]
