"""Choosing the attention heads and neurons that a backbone can best do without.

This is the optimal brain surgeon, for whole structures as in ZipLM (Kurtic et al. 2023): a unit
costs little to remove if the others can stand in for it, or if the model's outputs hardly feel it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from taxorel_tf.backend import tf
from taxorel_tf.models.backbones import Backbone, Block, Packed
from taxorel_tf.models.network import Options, Tensors
from taxorel_tf.models.tokenizing import Arrays

# Neurons go a few at a time, since of two that are alike each looks needless while the other stays.
_NEURONS_PER_STEP = 8
_RIDGE = 1e-3


@dataclass
class Moments:
    """Of the channels that a sublayer reads. A token counts as much as the outputs feel it."""

    weight: Any
    sums: Any  # [channels]
    products: Any  # [channels, channels]
    gradient_products: Any  # [width, width], of the gradients at what the sublayer writes

    @property
    def means(self) -> np.ndarray:
        return self.sums / self.weight

    @property
    def covariance(self) -> np.ndarray:
        plain = self.products / self.weight - np.outer(self.means, self.means)
        return plain + _RIDGE * plain.diagonal().mean() * np.eye(len(plain))


def prune(
    backbone: Backbone,
    outputs: Callable[[Tensors], Any],
    batches: Iterable[Arrays],
    share: float,
) -> tuple[list[Options], Arrays]:
    """The blocks' new sizes and changed weights, with about `share` of their matrices left.

    `outputs` gives the vector that should change least, from a batch and its "states".
    """
    moments, head_dim = _moments(backbone, outputs, batches), backbone.blocks[0].head_dim
    kernels = [one.write.kernel.numpy() for block in backbone.blocks for one in block.sublayers()]
    # A head's channel has a column in each of three matrices and a row in one; a neuron, one each.
    kinds = [(head_dim, head_dim, 4), (1, min(_NEURONS_PER_STEP, head_dim), 2)] * len(
        backbone.blocks
    )
    orders, prices, sizes = [], [], []
    for kernel, own, (unit, step, matrices) in zip(kernels, moments, kinds, strict=True):
        order, costs = _removals(kernel, own, unit, step)
        # Channels go in groups as large as a head, and each sublayer keeps one such group.
        by_group = np.add.reduceat(costs, range(0, len(costs), head_dim))[:-1]
        orders.append(order)
        prices.append(np.maximum.accumulate(by_group) / matrices)
        sizes.append(matrices)

    cheapest = np.repeat(range(len(prices)), list(map(len, prices)))[np.argsort(np.hstack(prices))]
    saved = np.cumsum(np.take(sizes, cheapest)) * head_dim
    whole = np.dot(sizes, list(map(len, kernels)))
    groups = np.bincount(cheapest[saved <= (1 - share) * whole], minlength=len(prices))
    kept = [np.sort(order[count * head_dim :]) for order, count in zip(orders, groups, strict=True)]

    blocks = []
    arrays: Arrays = {}
    for number, block in enumerate(backbone.blocks):
        heads, neurons = kept[halves := slice(2 * number, 2 * number + 2)]
        blocks.append({"num_heads": len(heads) // head_dim, "intermediate_dim": len(neurons)})
        arrays |= _smaller_weights(block, kept[halves], moments[halves])
    return blocks, arrays


def _moments(
    backbone: Backbone, outputs: Callable[[Tensors], Any], batches: Iterable[Arrays]
) -> list[Moments]:
    @tf.function(reduce_retracing=True, autograph=False)
    def measure(inputs: Tensors) -> list[Any]:
        layout, reads, writes = Packed(inputs["piece_ids"]), [], []
        states = backbone.embed(inputs["piece_ids"], layout)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(states)
            for read, write, norm in (one for b in backbone.blocks for one in b.sublayers()):
                reads.append(read(states, layout))
                writes.append(write(reads[-1]))
                states = norm(states + writes[-1])
            cells = tf.reshape(layout.to_cells(states), [-1, layout.length, backbone.width])
            vector = outputs(inputs | {"states": cells})
        # Gradients along a random direction have the outputs' Gauss-Newton matrix as covariance.
        gradients = tape.gradient(vector, writes, tf.random.normal(tf.shape(vector)))
        found = []
        for channels, gradient in zip(reads, gradients, strict=True):
            weights = tf.reduce_sum(gradient**2, axis=1, keepdims=True)
            found += [tf.reduce_sum(weights), tf.reduce_sum(channels * weights, axis=0)]
            found += [
                tf.matmul(channels * weights, channels, True),
                tf.matmul(*[gradient] * 2, True),
            ]
        return found

    totals: list[Any] = []
    for batch in batches:
        found = [np.asarray(one, float) for one in measure(batch)]
        totals = list(map(np.add, totals, found)) if totals else found
    return [Moments(*totals[start : start + 4]) for start in range(0, len(totals), 4)]


def _removals(
    kernel: np.ndarray, moments: Moments, unit: int, step: int
) -> tuple[np.ndarray, np.ndarray]:
    """The channels in the order in which they go, and their costs. `unit` of them go as one."""
    values, vectors = np.linalg.eigh(moments.gradient_products)
    felt = kernel @ vectors * values.clip(0) ** 0.5
    inverse, left = np.linalg.inv(moments.covariance), np.arange(len(kernel)).reshape(-1, unit)
    order, costs = [], []

    def cost(units: np.ndarray) -> np.ndarray:
        among = inverse[units[:, :, None], units[:, None]]
        return (np.linalg.solve(among, felt[units]) * felt[units]).sum(axis=(1, 2))

    while len(left):
        gone, left = np.split(left[np.argsort(cost(left))], [step // unit])
        gone = gone.ravel()
        order += gone.tolist()
        costs += [cost(gone[None])[0] / len(gone)] * len(gone)
        shares = np.linalg.solve(inverse[np.ix_(gone, gone)], inverse[gone]).T
        felt -= shares @ felt[gone]
        inverse -= shares @ inverse[gone]
    return np.array(order), np.array(costs)


def _smaller_weights(block: Block, kept: list[np.ndarray], moments: list[Moments]) -> Arrays:
    """The channels that stay take over, by least squares, what those that go had written."""
    heads, neurons = kept
    thirds = np.ravel(np.arange(3)[:, None] * block.attended_dim + heads)
    arrays = {
        weight.path: weight.numpy()[..., columns]
        for layer, columns in ((block.query_key_value, thirds), (block.widen, neurons))
        for weight in layer.weights
    }
    for (_, write, _), channels, own in zip(block.sublayers(), kept, moments, strict=True):
        kernel, rows = write.kernel.numpy(), own.covariance[channels]
        smaller = np.linalg.solve(rows[:, channels], rows @ kernel)
        arrays[write.kernel.path] = smaller
        arrays[write.bias.path] = (
            write.bias.numpy() + own.means @ kernel - own.means[channels] @ smaller
        )
    return arrays
