"""Writes a network as ONNX, from the weights that Emberlens itself runs.

Usage: python export_onnx.py cnn|mobilenet|inception WEIGHTS.safetensors OUTPUT.onnx
The graph takes channels-first pixels from 0 to 255.
"""

import sys

import timm
import torch
from safetensors.torch import load_file
from torch.nn import functional

PRETRAINED = {"mobilenet": ("mobilenetv3_small_100.lamb_in1k", 224), "inception": ("inception_v3.tv_in1k", 299)}


class FlameCnn(torch.nn.Module):
    def __init__(self, weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.weights = weights

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        weights = self.weights
        images = (images - weights["mean"][:, None, None]) / weights["spread"][:, None, None]
        for block in range(1, 5):
            filters = weights[f"block{block}.filter"].permute(3, 2, 0, 1)
            images = functional.max_pool2d(functional.conv2d(images, filters, weights[f"block{block}.bias"], padding=1).relu(), 2)
        return (images.permute(0, 2, 3, 1).flatten(1) @ weights["dense.filter"][0, 0] + weights["dense.bias"]).softmax(1)


class Pretrained(torch.nn.Module):
    def __init__(self, source: str, weights: dict[str, torch.Tensor]) -> None:
        super().__init__()
        self.network = timm.create_model(source, num_classes=0)
        self.network.load_state_dict(weights, strict=False)
        self.mean, self.spread = (255 * torch.tensor(self.network.pretrained_cfg[name])[:, None, None] for name in ("mean", "std"))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.network((images - self.mean) / self.spread)


name, weights_path, output_path = sys.argv[1:]
source, side = PRETRAINED.get(name, ("", 64))
model = Pretrained(source, load_file(weights_path)) if source else FlameCnn(load_file(weights_path))
example = torch.zeros(1, 3, side, side)
torch.onnx.export(model.eval(), example, output_path, input_names=["images"], dynamic_axes={"images": {0: "count"}}, dynamo=False)
