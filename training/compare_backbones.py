"""Train a segmenter for a fixed CPU time, on a pretrained ResNet-18 or from nothing, and score it on unseen scenes.

Usage: compare_backbones.py SCENES.npy {pretrained | own} SECONDS.
"""

import sys
import time
from itertools import pairwise

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from learning import Learner
from safetensors.torch import load_file
from torch import Tensor, nn
from train_segmenter import CROP_PX, CROPS_PER_STEP, batch, loss_of
from unet import Segmenter

RESNET_WIDTHS = (64, 64, 128, 256, 512)
HELD_OUT_SCENES = 200
TIMED_STEPS = 10
SCORED_BATCHES = 20


class BasicBlock(nn.Module):
    """Its parts have the names that the published weights give them."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        halving = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
        self.downsample = nn.Sequential(*(halving if stride > 1 else []))

    def forward(self, planes: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(planes)).relu()))
        return (change + self.downsample(planes)).relu()


def pretrained_resnet() -> nn.ModuleDict:
    """Return ResNet-18 (He and others, 2016) with Wightman's weights. Its five new input planes start at zero."""
    layers = {"conv1": nn.Conv2d(8, RESNET_WIDTHS[0], 7, 2, 3, bias=False), "bn1": nn.BatchNorm2d(RESNET_WIDTHS[0])}
    for number, (inputs, outputs) in enumerate(pairwise(RESNET_WIDTHS), start=1):
        layers[f"layer{number}"] = nn.Sequential(BasicBlock(inputs, outputs), BasicBlock(outputs, outputs))
    weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    weights["conv1.weight"] = nn.functional.pad(weights["conv1.weight"], (0, 0, 0, 0, 0, 5))
    network = nn.ModuleDict(layers)
    network.load_state_dict({name: each for name, each in weights.items() if not name.startswith("fc.")})
    return network


class OnResNet(Segmenter):
    """The same decoder, on the features of a published network."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = pretrained_resnet()
        widths = [stage[0][0].out_channels for stage in self.down]
        self.down = nn.ModuleList(map(nn.Conv2d, RESNET_WIDTHS, widths, [1] * len(widths)))

    def features(self, planes: Tensor) -> list[Tensor]:
        stem, norm, *stages = self.backbone.values()
        levels = [norm(stem(planes)).relu()]
        planes = nn.functional.max_pool2d(levels[0], 3, 2, 1)
        for stage in stages:
            planes = stage(planes)
            levels.append(planes)
        levels = [narrow(level) for narrow, level in zip(self.down, levels, strict=True)]
        for level in reversed(range(len(self.up))):
            enlarged = nn.functional.interpolate(self.narrow[level](levels[level + 1]), scale_factor=2)
            levels[level] = self.up[level](levels[level] + enlarged)
        return levels


def train(network: Segmenter, scenes: np.ndarray, steps: int) -> None:
    rng, learner = np.random.default_rng(0), Learner(network, steps, torch.bfloat16)
    for step in range(1, steps + 1):
        truth = batch(scenes, CROPS_PER_STEP, CROP_PX, rng)
        with torch.autocast("cpu"):
            fine, coarse = network.heads(truth.planes)
        learner.learn(loss_of(fine.float(), coarse.float(), truth), step)


def main() -> None:
    torch.set_num_threads(1)
    scenes, kind, budget_s = np.load(sys.argv[1], mmap_mode="r"), sys.argv[2], float(sys.argv[3])
    network = (OnResNet() if kind == "pretrained" else Segmenter()).to(memory_format=torch.channels_last)
    start_s = time.process_time()
    train(network, scenes[:-HELD_OUT_SCENES], TIMED_STEPS)
    steps = round(TIMED_STEPS * budget_s / (time.process_time() - start_s))
    train(network, scenes[:-HELD_OUT_SCENES], steps)

    rng, wrong_shares, pass_s = np.random.default_rng(1), [], 0.0
    with torch.no_grad():
        for _ in range(SCORED_BATCHES):
            truth = batch(scenes[-HELD_OUT_SCENES:], CROPS_PER_STEP, CROP_PX, rng)
            start_s = time.process_time()
            is_face = nn.functional.pixel_shuffle(network.eval().heads(truth.planes)[0][:, :4], 2) > 0
            pass_s += time.process_time() - start_s
            wrong_shares.append((is_face[:, 0] != (truth.masks[:, 0] > 0.5)).float().mean().item())
    size_mb = sum(weights.numel() for weights in network.parameters()) * 4 / 1e6
    print(
        f"{kind}: {steps} steps, {np.mean(wrong_shares):.1%} of pixels wrong, {size_mb:.0f} MB, {pass_s:.2f} s to run"
    )


if __name__ == "__main__":
    main()
