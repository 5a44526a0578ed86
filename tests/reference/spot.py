"""Writes spot.json: Lab, the paper's residual and weighted median, and the LSTM, from scikit-image, NumPy and PyTorch."""

import json
from pathlib import Path

import numpy as np
import torch
from skimage.color import lab2rgb, rgb2lab

random = np.random.default_rng(0)
SIDE = 8

# Four reference frames and one to correct, of one grey scene under changing light.
scene = random.uniform(70, 150, (SIDE, SIDE, 1)) + random.uniform(-4, 4, (SIDE, SIDE, 3))
frames = (scene * random.uniform(0.8, 1.2, (5, 1, 1, 3)) + random.uniform(-3, 3, (5, SIDE, SIDE, 3))).astype(np.uint8)
frames[4, 2:4, 3:6] += 50
labs = [rgb2lab(frame) for frame in frames]
template = np.mean(labs[:2], axis=0)


def corrected_luma(lab):
    matched = (lab - lab.mean((0, 1))) * template.std((0, 1)) / lab.std((0, 1)) + template.mean((0, 1))
    return lab2rgb(matched) @ [0.299, 0.587, 0.114]


def weighted_median(residual, rough):
    refined = np.zeros_like(rough)
    for y, x in np.ndindex(rough.shape):
        rows, columns = np.mgrid[max(y - 3, 0) : min(y + 4, len(rough)), max(x - 3, 0) : min(x + 4, len(rough))]
        unlike = (residual[rows, columns] - residual[y, x]) ** 2 / (2 * 0.08**2)
        weights = np.exp(-unlike - ((rows - y) ** 2 + (columns - x) ** 2) / (2 * 2**2))
        refined[y, x] = np.quantile(rough[rows, columns], 0.5, weights=weights, method="inverted_cdf")
    return refined


def waves(count, scale):
    """Values that the test makes in the same way."""
    return scale * np.sin(np.arange(count, dtype=np.float64) ** 2 % 1009)


def probabilities(convolutions, channels, hidden, side, window, gain, scale):
    """Of a network on 12 frames of one cell. The last convolution gives the LSTM's gates."""
    shapes = convolutions + [(1, 1, hidden, 4 * hidden), (1, 1, hidden, 1)]
    values = torch.tensor(waves(sum(size * size * ins * outs + outs for size, _, ins, outs in shapes), scale))
    layers = []
    for size, _, ins, outs in shapes:
        weights, bias, values = values.tensor_split([size * size * ins * outs, size * size * ins * outs + outs])
        layers.append((weights.reshape(size, size, ins, outs).permute(3, 2, 0, 1), bias))
    inputs = np.trunc(waves(12 * 16 * channels, 100)).reshape(12, 4, 4, channels) / 32
    before = (side - 3) // 2
    images = torch.nn.functional.pad(torch.tensor(inputs).permute(0, 3, 1, 2), [before, side - 4 - before] * 2)
    for (_, stride, _, _), layer in zip(convolutions[:-1], layers):
        images = torch.conv2d(images, *layer, stride=stride).relu()
    vectors = images.flatten(1)
    lstm = torch.nn.LSTM(vectors.shape[1], hidden).double()
    lstm.weight_ih_l0.data, lstm.bias_ih_l0.data = layers[-3][0].flatten(1), layers[-3][1]
    lstm.weight_hh_l0.data, lstm.bias_hh_l0.data = layers[-2][0].flatten(1), layers[-2][1]
    outputs = torch.stack([lstm(vectors[max(step + 1 - window, 0) : step + 1])[0][-1] for step in range(12)])
    return torch.sigmoid(gain * (outputs @ layers[-1][0].flatten() + layers[-1][1])).tolist()


colours = np.vstack([[[0, 0, 0], [255, 255, 255], [255, 0, 0], [3, 9, 1]], random.integers(0, 256, (28, 3))])
rows, columns = np.mgrid[:16, :16]
blob = (0.3 * (np.hypot(rows - 7, (columns - 8) / 1.5) < 3) + random.normal(0, 0.03, (16, 16))).round(4)
rough = ((rows >= 3) & (rows < 12) & (columns >= 2) & (columns < 12)).astype(int)
reference = {
    "colours": colours.ravel().tolist(),
    "lab": rgb2lab(colours.astype(np.uint8)).T.ravel().round(4).tolist(),
    "frames": frames.ravel().tolist(),
    "residual": (corrected_luma(labs[4]) - np.mean([corrected_luma(lab) for lab in labs[2:4]], axis=0)).ravel().round(5).tolist(),
    "blob": blob.ravel().tolist(),
    "mask": np.flatnonzero(weighted_median(blob, rough)).tolist(),
    "compact": probabilities([(4, 2, 8, 16), (3, 2, 16, 24), (3, 1, 24, 24), (1, 1, 24, 48)], 8, 12, 16, 12, 5, 0.15),
    "windowed": probabilities([(33, 4, 1, 256)], 1, 64, 33, 10, 1, 0.15),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
