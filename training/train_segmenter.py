"""Train the segmenter and export it. Usage: train_segmenter.py SCENES.npy WEIGHTS.onnx"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from learning import Learner, save
from torch import Tensor, nn
from torch.nn import functional
from unet import UNet

from piecework.jigsaw.contrast import estimate_ground, network_input
from piecework.simulate.raster import clouds

EDGE_WEIGHT = 4.0
LOSS_FLOOR = 0.02
FIRST_LOOK_SHARE = 0.2
# The last steps take whole scenes, so that the deepest layers also learn far from a crop's padding.
WHOLE_SCENE_SHARE = 0.14
CROP_PX, CROPS_PER_STEP, SCENES_PER_STEP = 160, 8, 3
REPORT_STEPS = 250


def recolour(photo: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    channels = rng.permutation(3) if rng.random() < 0.5 else np.arange(3)
    gain = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, 3))
    tones = (np.linspace(0, 1, 256)[:, None, None] ** np.exp(rng.normal(0, 0.15))) * gain
    return cv2.LUT(np.ascontiguousarray(photo[..., channels]), np.uint8(np.clip(tones * 255 + 0.5, 0, 255)))


def rough_mask(faces: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """Return what an earlier look might have found: nothing, or the faces with parts missing."""
    if rng.random() < FIRST_LOOK_SHARE:
        return None
    return np.ascontiguousarray(faces * (clouds(faces.shape, 45 + 45j, rng) < rng.uniform(0.3, 3)))


def batch(scenes: np.ndarray, count: int, size_px: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Return inputs and true masks of crops, turned, mirrored and recoloured at random."""
    inputs, masks = [], []
    for index in rng.integers(len(scenes), size=count):
        scene = np.rot90(scenes[index], rng.integers(4))[:: rng.choice([-1, 1])]
        photo = recolour(scene[..., :3], rng)
        truth = scene[..., 3:].transpose(2, 0, 1) / np.float32(255)
        ground = estimate_ground(photo, rough_mask(truth[0], rng))
        rows, cols = (slice(start, start + size_px) for start in rng.integers(len(photo) - size_px + 1, size=2))
        inputs.append(network_input(photo[rows, cols], ground[rows, cols]))
        masks.append(truth[:, rows, cols])
    planes = torch.from_numpy(np.stack(inputs)).contiguous(memory_format=torch.channels_last)
    return planes, torch.from_numpy(np.stack(masks))


def loss_of(log_odds: Tensor, masks: Tensor) -> Tensor:
    """Return the cross-entropy, weighted towards the rim between a face and its core."""
    rim = functional.max_pool2d(masks[:, :1] - masks[:, 1:], 2)
    weight = 1 + EDGE_WEIGHT * functional.max_pool2d(rim, 3, stride=1, padding=1)
    targets = functional.pixel_unshuffle(masks, 2)
    by_pixel = functional.binary_cross_entropy_with_logits(log_odds, targets, weight, reduction="none")
    # The root keeps a few hopeless scenes from drowning out the last fraction of a pixel on ordinary ones.
    return (by_pixel.mean(dim=(1, 2, 3)) + LOSS_FLOOR).sqrt().mean()


def settle_normalisation(network: UNet, scenes: np.ndarray, rng: np.random.Generator) -> None:
    """Measure the batch statistics on many scenes, and fix them."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_running_stats()
            layer.momentum = None
    with torch.no_grad():
        for _ in range(60):
            network(batch(scenes, CROPS_PER_STEP, CROP_PX, rng)[0])
    network.eval()


def train(scenes: np.ndarray, steps: int, path: Path, start: Path | None) -> None:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network = UNet().to(memory_format=torch.channels_last)
    if start:
        network.load_state_dict(torch.load(start))
    learner = Learner(network, steps)
    losses = []
    for step in range(1, steps + 1):
        if network.training and step > (1 - WHOLE_SCENE_SHARE) * steps:
            settle_normalisation(network, scenes, rng)
        shape = (CROPS_PER_STEP, CROP_PX) if network.training else (SCENES_PER_STEP, scenes.shape[1])
        inputs, masks = batch(scenes, *shape, rng)
        loss = loss_of(network(inputs), masks)
        # Nothing absorbs a large step once the statistics are fixed.
        learner.learn(loss, step, pace=1 if network.training else 0.4)

        losses.append(loss.item())
        if step % REPORT_STEPS == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-REPORT_STEPS:]):.4f}", flush=True)
            save(network, inputs[:1], {2: "height", 3: "width"}, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("weights", type=Path, help="written as training goes, with a .pt checkpoint beside it")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    train(np.load(options.scenes, mmap_mode="r"), options.steps, options.weights, options.start)


if __name__ == "__main__":
    main()
