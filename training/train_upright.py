"""Train the network that tells the way up of a picture. Usage: train_upright.py PHOTOGRAPHS FONTS WEIGHTS.onnx

A few hundred pictures cannot teach what faces and things look like. So a pretrained body stays as it is, and only a
small head learns.
"""

import argparse
from itertools import compress
from pathlib import Path

import cv2
import numpy as np
import torch
from learning import save
from mobilenet import FEATURES, pretrained_mobilenet
from PIL import Image, ImageDraw, ImageFont
from scenes.prints import load_photographs
from tile_pictures import PROSE, SYMBOL_FONTS
from torch import Tensor, nn
from torch.nn import functional

from piecework.jigsaw.upright import PICTURE_PX, as_planes
from piecework.simulate.painting import paint_landscape

DRAWN_PX = 320
CARTOON_SHARE, LETTERED_SHARE, GREY_SHARE = 0.25, 0.2, 0.1
CARTOONS = "lang-*.webp"  # The people, animals and things of GCompris's vocabulary.
PAINTED_LANDSCAPES = 15
SEAMED_SHARE = 0.6
HIDDEN = 64
PICTURES_AT_ONCE, PICTURES_PER_STEP = 4, 64
RATE, WEIGHT_DECAY, DROPPED_SHARE, LABEL_SMOOTHING = 0.003, 0.1, 0.3, 0.1
REPORT_STEPS = 250


class Head(nn.Module):
    """Each part of a picture votes on how upright it looks, knowing how high up it is."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.dropout = nn.BatchNorm2d(FEATURES), nn.Dropout2d(DROPPED_SHARE)
        self.hidden, self.vote = nn.Conv2d(FEATURES, HIDDEN, 1), nn.Conv2d(HIDDEN, 1, 1)
        self.by_height = nn.Parameter(torch.zeros(HIDDEN, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        heights = torch.linspace(1, -1, features.shape[2])[:, None]
        hidden = self.hidden(self.dropout(self.norm(features))) + heights * self.by_height
        return self.vote(hidden.relu()).mean(dim=(1, 2, 3))


class Pictures:
    """Photographs, and collages of cartoons and lettering, changed in every way that keeps their top at the top."""

    def __init__(self, photographs: Path, fonts: Path, rng: np.random.Generator) -> None:
        self.photographs = [cv2.resize(each, None, fx=0.6, fy=0.6) for each in load_photographs(photographs)]
        self.photographs += [cv2.resize(paint_landscape(rng), (600, 400)) for _ in range(PAINTED_LANDSCAPES)]
        self.cartoons = [Image.open(path).convert("RGBA") for path in sorted(photographs.rglob(CARTOONS))]
        self.fonts = [path for path in sorted(fonts.rglob("*.[ot]tf")) if not path.name.startswith(SYMBOL_FONTS)]
        self.words = " ".join(path.read_text() for path in sorted(PROSE.iterdir())).split()
        self.rng = rng

    def draw(self) -> np.ndarray:
        rng = self.rng
        picture = self._crop()
        additions = (self._add_cartoons, self._add_lettering)
        are_added = rng.random(len(additions)) < (CARTOON_SHARE, LETTERED_SHARE)
        if are_added.any() and rng.random() < 0.7:  # The background must not give the answer away.
            plain = Image.new("RGB", picture.size, tuple(rng.integers(256, size=3)))
            picture = Image.blend(picture.rotate(90 * rng.integers(4)), plain, rng.choice([0, 0.6, 1]))
        for add in compress(additions, are_added):
            add(picture)
        if rng.random() < SEAMED_SHARE:
            picture = self._as_jigsaw(picture)
        colours = cv2.resize(np.float32(picture), (PICTURE_PX, PICTURE_PX), interpolation=cv2.INTER_AREA)
        grey = colours.mean(axis=2, keepdims=True)
        colours = grey + (colours - grey) * rng.uniform(0.5, 1.4) * (rng.random() > GREY_SHARE)
        colours = (colours - 128) * rng.uniform(0.6, 1.2) + 128 + rng.normal(0, 15) + rng.normal(0, 8, 3)
        return np.uint8(np.clip(colours + rng.uniform(0, 5) * rng.standard_normal(grey.shape, np.float32), 0, 255))

    def _crop(self) -> Image.Image:
        photograph = self.photographs[self.rng.integers(len(self.photographs))]
        height, width = (int(length * self.rng.uniform(0.5, 1)) for length in photograph.shape[:2])
        top, left = self.rng.integers(np.array(photograph.shape[:2]) - (height, width) + 1)
        crop = photograph[top : top + height, left : left + width][:, :: self.rng.choice([-1, 1])]
        return Image.fromarray(cv2.resize(crop, (DRAWN_PX, DRAWN_PX)))

    def _as_jigsaw(self, picture: Image.Image) -> Image.Image:
        """Return the picture with wavy seams, and softened as the solver softens its mosaic."""
        pixels, colour = np.array(picture), self.rng.integers(160, size=3).tolist()
        along = np.arange(0, DRAWN_PX, 2)
        for axes in ([0, 1], [1, 0]):
            side_px = DRAWN_PX / self.rng.integers(3, 12)
            for across in np.arange(side_px, DRAWN_PX - 1, side_px):
                tabs = side_px / 4 * np.sin(np.pi * along / side_px) ** 9 * self.rng.choice([-1, 1])
                seam = np.column_stack([along, across + tabs])[:, axes].astype(np.int32)
                cv2.polylines(pixels, [np.ascontiguousarray(seam)], False, colour, int(self.rng.integers(1, 3)))
        return Image.fromarray(cv2.medianBlur(pixels, int(self.rng.choice([3, 5]))))

    def _add_cartoons(self, picture: Image.Image) -> None:
        for _ in range(self.rng.integers(1, 5)):
            size = DRAWN_PX * self.rng.uniform(0.3, 0.9) * self.rng.uniform(0.8, 1.2, 2)
            cartoon = self.cartoons[self.rng.integers(len(self.cartoons))].resize(size.astype(int).tolist())
            corner = self.rng.uniform(0.15, 0.85, 2) * DRAWN_PX - size / 2
            picture.paste(cartoon, corner.astype(int).tolist(), cartoon)

    def _add_lettering(self, picture: Image.Image) -> None:
        rng = self.rng
        for _ in range(rng.integers(1, 4)):
            size_px = int(np.exp(rng.uniform(np.log(16), np.log(70))))
            font = ImageFont.truetype(self.fonts[rng.integers(len(self.fonts))], size_px)
            lines = "\n".join(" ".join(rng.choice(self.words, 4)) for _ in range(rng.integers(1, 200 // size_px)))
            start, ink = rng.uniform((-0.1, 0), (0.4, 0.8)) * DRAWN_PX, tuple(rng.choice([0, 255], 3))
            ImageDraw.Draw(picture).text(start.tolist(), rng.choice([lines, lines.upper()]), ink, font)


@torch.no_grad()
def features_by_turn(body: nn.Module, pictures: list[np.ndarray]) -> Tensor:
    """Return the features of each picture after none, one, two and three quarter turns."""
    planes = torch.from_numpy(as_planes(np.array([np.rot90(each, turns) for each in pictures for turns in range(4)])))
    return body(planes.contiguous(memory_format=torch.channels_last)).unflatten(0, (-1, 4)).half()


def train_head(features: Tensor, steps: int) -> Head:
    head, losses = Head(), []
    adam = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, RATE, total_steps=steps)
    for step in range(1, steps + 1):
        batch = features[torch.randint(len(features), (PICTURES_PER_STEP,))].flatten(0, 1).float()
        no_turn = torch.zeros(PICTURES_PER_STEP, dtype=torch.long)
        loss = functional.cross_entropy(head(batch).reshape(-1, 4), no_turn, label_smoothing=LABEL_SMOOTHING)
        adam.zero_grad()
        loss.backward()
        adam.step()
        schedule.step()
        losses.append(loss.item())
        if step % REPORT_STEPS == 0:
            print(f"step {step}: loss {np.mean(losses[-REPORT_STEPS:]):.4f}", flush=True)
    return head.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path)
    parser.add_argument("fonts", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--pictures", type=int, default=5000)
    parser.add_argument("--steps", type=int, default=750)
    options = parser.parse_args()
    torch.manual_seed(0)
    pictures = Pictures(options.photographs, options.fonts, np.random.default_rng(0))
    body = pretrained_mobilenet().to(memory_format=torch.channels_last)
    batches = ([pictures.draw() for _ in range(PICTURES_AT_ONCE)] for _ in range(options.pictures // PICTURES_AT_ONCE))
    head = train_head(torch.cat([features_by_turn(body, batch) for batch in batches]), options.steps)
    save(nn.Sequential(body, head), torch.zeros(4, 3, PICTURE_PX, PICTURE_PX), {0: "pictures"}, options.weights)


if __name__ == "__main__":
    main()
