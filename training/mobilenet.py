"""The body of MobileNetV3-Small (Howard and others, 2019), with the weights that Wightman trained on ImageNet.

The layers have the names that the published weights give them, and take their sizes from those weights.
"""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

PUBLISHED_WEIGHTS = "timm/mobilenetv3_small_100.lamb_in1k"  # Apache 2.0.
FEATURES = 576

_BLOCKS = ("0.0", "1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0", "4.1", "4.2")
_HALVING_BLOCKS = ("0.0", "1.0", "2.0", "4.0")
_RELU_BLOCKS = _BLOCKS[:3]


def pretrained_mobilenet() -> nn.Module:
    """Return the network that turns standardised RGB planes into features, at a thirty-second of their size."""
    weights = load_file(hf_hub_download(PUBLISHED_WEIGHTS, "model.safetensors"))
    stem = _convolution(weights, "conv_stem", "bn1", stride=2)
    last = _convolution(weights, "blocks.5.0.conv", "blocks.5.0.bn1")
    blocks = [_InvertedResidual(weights, name) for name in _BLOCKS]
    return nn.Sequential(stem, nn.Hardswish(), *blocks, last, nn.Hardswish()).eval()


class _InvertedResidual(nn.Module):
    def __init__(self, all_weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        weights = _within(all_weights, f"blocks.{name}")
        stride = 2 if name in _HALVING_BLOCKS else 1
        activation = nn.ReLU if name in _RELU_BLOCKS else nn.Hardswish
        if "conv_pwl.weight" in weights:
            widening = [_convolution(weights, "conv_pw", "bn1"), activation()]
            self.filters = nn.Sequential(*widening, _convolution(weights, "conv_dw", "bn2", stride), activation())
            self.narrowing = _convolution(weights, "conv_pwl", "bn3")
        else:
            self.filters = nn.Sequential(_convolution(weights, "conv_dw", "bn1", stride), activation())
            self.narrowing = _convolution(weights, "conv_pw", "bn2")
        self.excitation = None
        if "se.conv_reduce.weight" in weights:
            squeeze, excite = (_convolution(weights, each) for each in ("se.conv_reduce", "se.conv_expand"))
            self.excitation = nn.Sequential(nn.AdaptiveAvgPool2d(1), squeeze, nn.ReLU(), excite)
        self.keeps_shape = not name.endswith(".0")

    def forward(self, planes: Tensor) -> Tensor:
        wide = self.filters(planes)
        if self.excitation is not None:
            wide = wide * functional.hardsigmoid(self.excitation(wide))
        return self.narrowing(wide) + planes if self.keeps_shape else self.narrowing(wide)


def _convolution(weights: dict[str, Tensor], name: str, norm_name: str | None = None, stride: int = 1) -> nn.Module:
    """Return a published convolution, with its normalisation folded in."""
    outputs, inputs, size, _ = weights[f"{name}.weight"].shape
    groups = outputs if inputs == 1 else 1
    layer = nn.Conv2d(inputs * groups, outputs, size, stride, size // 2, groups=groups, bias=norm_name is None)
    layer.load_state_dict(_within(weights, name))
    if norm_name is None:
        return layer
    norm = nn.BatchNorm2d(outputs)
    norm.load_state_dict(_within(weights, norm_name))
    return nn.utils.fuse_conv_bn_eval(layer.eval(), norm.eval())


def _within(weights: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    return {key.removeprefix(f"{name}."): each for key, each in weights.items() if key.startswith(f"{name}.")}
