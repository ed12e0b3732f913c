"""Times a problem on CUDA in float32, eagerly and as a CUDA graph: `python pytorch.py SECONDS < problem`."""

import json
import statistics
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional as F

sys.path.insert(0, str(Path(__file__).parent.parent))
from peers.pytorch import Layer, decode, times_for

CALLS_PER_WAIT = 10


def build(problem, native, capturable):
    """The data is already on the device, and no step waits for its loss."""
    x, y = torch.tensor(problem["x"]), torch.tensor(problem["y"])
    if problem["task"] == "matmul":
        return lambda: x @ y

    layers = [Layer(options, weights, native) for options, weights in zip(problem["layers"], problem["weights"])]
    model = nn.Sequential(*layers)
    weights = [weight for layer in layers for weight in layer.weights.values()]
    adam = torch.optim.Adam(weights, 1e-3, fused=True, capturable=capturable)

    def step():
        adam.zero_grad()
        F.mse_loss(model(x), y).backward()
        adam.step()

    return step


def captured(call):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            call()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    return graph.replay


def milliseconds(call, seconds):
    def burst():
        for _ in range(CALLS_PER_WAIT):
            call()
        torch.cuda.synchronize()

    times_for(burst, seconds / 3)
    return statistics.median(times_for(burst, seconds * 2 / 3)) * 1000 / CALLS_PER_WAIT


def main(seconds):
    torch.set_default_device("cuda")
    torch.backends.cudnn.allow_tf32 = False
    problem = json.load(sys.stdin, object_hook=decode)
    eager, graph = [], []
    for native in (True, False):
        eager.append(milliseconds(build(problem, native, False), seconds))
        call = build(problem, native, True)
        graph.append(milliseconds(captured(call), seconds))
    print(json.dumps({"eager": min(eager), "graph": min(graph)}))


main(float(sys.argv[1]))
