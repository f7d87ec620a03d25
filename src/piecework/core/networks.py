"""Run the small networks that ship in the package."""

import threading
from importlib import resources

import cv2
import numpy as np

from piecework.core.arrays import Floats

_per_thread = threading.local()


def run_network(package: str, name: str, planes: Floats) -> Floats:
    """Return the output of an ONNX file for a batch. A network holds its input, so each thread has its own copy."""
    networks = _per_thread.__dict__
    if (package, name) not in networks.setdefault("loaded", {}):
        weights = resources.files(package).joinpath(name).read_bytes()
        networks["loaded"][package, name] = cv2.dnn.readNetFromONNX(np.frombuffer(weights, np.uint8))
    network = networks["loaded"][package, name]
    network.setInput(planes)
    return np.array(network.forward())
