"""A narrow U-Net (Ronneberger, Fischer and Brox, 2015) at half resolution."""

from itertools import pairwise

from torch import Tensor, nn

INPUT_PLANES = 8
OUTPUT_PLANES = 2 * 4  # Face and core, for each of the four pixels of a cell.
WIDTHS = (16, 32, 48, 64, 96)
BLOCKS_DOWN = (1, 1, 2, 2, 2)
BLOCKS_UP = (1, 1, 2, 2)


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = convolution(width, width)

    def forward(self, planes: Tensor) -> Tensor:
        return planes + self.change(planes)


def _blocks(width: int, count: int) -> nn.Module:
    return nn.Sequential(*(Residual(width) for _ in range(count)))


class UNet(nn.Module):
    """By default, the segmenter."""

    def __init__(
        self, inputs=INPUT_PLANES, outputs=OUTPUT_PLANES, widths=WIDTHS, down=BLOCKS_DOWN, up=BLOCKS_UP
    ) -> None:
        super().__init__()
        halvings = [convolution(inputs, widths[0], size=4, stride=2)]
        halvings += [convolution(fine, coarse, stride=2) for fine, coarse in pairwise(widths)]
        self.down = nn.ModuleList(map(nn.Sequential, halvings, map(_blocks, widths, down)))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(map(_blocks, widths, up))
        self.head = nn.Conv2d(widths[0], outputs, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = []
        for stage in self.down:
            planes = stage(planes)
            levels.append(planes)
        for level in reversed(range(len(self.up))):
            enlarged = nn.functional.interpolate(self.narrow[level](planes), scale_factor=2)
            planes = self.up[level](levels[level] + enlarged)
        return self.head(planes)
