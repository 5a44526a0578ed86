"""Writes timm's features of two formula-made images, for crate/neural/tests/features.rs.

Usage: python features.py FOLDER, where FOLDER holds mobilenet.safetensors and inception.safetensors.
Each output file is 2 x width little-endian 32-bit floats.
"""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import load_file

NETWORKS = {"mobilenet": ("mobilenetv3_small_100.lamb_in1k", 224), "inception": ("inception_v3.tv_in1k", 299)}


def image(side, number):
    y, x, channel = np.meshgrid(np.arange(side), np.arange(side), np.arange(3), indexing="ij")
    return (x * x // (40 + 30 * number) + y * (channel + 1) + x * y // 64 + 50 * channel) % 256


for name, (source, side) in NETWORKS.items():
    model = timm.create_model(source, num_classes=0).eval()
    assert not model.load_state_dict(load_file(Path(sys.argv[1]) / f"{name}.safetensors"), strict=False).missing_keys
    images = np.stack([image(side, number) for number in range(2)]) / 255
    images = (images - model.pretrained_cfg["mean"]) / model.pretrained_cfg["std"]
    with torch.no_grad():
        features = model(torch.tensor(images, dtype=torch.float32).permute(0, 3, 1, 2))
    features.numpy().astype("<f4").tofile(Path(__file__).with_name(f"{name}-features.f32"))
