"""The paper's network and its training protocol (sections 2.3 and 2.5), in JAX."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

HIDDEN, BATCH, EPOCHS, PATIENCE, STARTS = 64, 8, 200, 20, 3
_KEPT = 0.8
Weights = dict[str, Array]
Inputs = tuple[Array, Array, Array]

_adam = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.add_decayed_weights(0.01), optax.adam(1e-3)))
_plateau = optax.contrib.reduce_on_plateau(factor=0.5, patience=10)


def _initial(key: Array, inputs: Inputs) -> Weights:
    nodes, adjacency, features = (part.shape[1] for part in inputs)
    shapes = {
        "nodes": (nodes, HIDDEN),
        "adjacency": (adjacency, HIDDEN),
        "first": (2 * HIDDEN + features, HIDDEN),
        "second": (HIDDEN, HIDDEN // 2),
        "output": (HIDDEN // 2, 1),
    }
    draws = jax.random.uniform(key, (len(shapes), max(rows for rows, _ in shapes.values()) + 1, HIDDEN), minval=-1)
    weights = {}
    for (name, (rows, columns)), draw in zip(shapes.items(), draws, strict=True):
        weights[name], weights[f"{name}_bias"] = draw[:rows, :columns] / rows**0.5, draw[-1, :columns] / rows**0.5
    return weights


def _forward(weights: Weights, inputs: Inputs, dropout: Array) -> Array:
    def layer(name: str, values: Array) -> Array:
        return values @ weights[name] + weights[f"{name}_bias"]

    nodes = jax.nn.relu(layer("nodes", inputs[0])) * dropout[0]
    adjacency = jax.nn.relu(layer("adjacency", inputs[1])) * dropout[1]
    first = jax.nn.relu(layer("first", jnp.concatenate([nodes, adjacency, inputs[2]], axis=1))) * dropout[2]
    return layer("output", jax.nn.relu(layer("second", first)))[:, 0]


@jax.jit
def predict(weights: Weights, inputs: Inputs) -> Array:
    return _forward(weights, inputs, jnp.ones(3))


class _Training(NamedTuple):
    epoch: Any
    weights: Weights
    adam: Any
    plateau: Any
    best_weights: Weights
    best_loss: Any
    best_epoch: Any
    losses: Array


@jax.jit
def train(seed: Array, inputs: Inputs, targets: Array, held_out: Inputs, held_targets: Array) -> tuple[Weights, Array]:
    """One start: its best weights, and the training and validation loss of each epoch, NaN after it stopped."""
    start_key, key = jax.random.split(jax.random.key(seed))
    count, batches = len(targets), -(-len(targets) // BATCH)
    counted = (jnp.arange(batches * BATCH) < count).reshape(batches, BATCH)

    def loss(weights: Weights, batch: Any) -> Array:
        rows, wanted, dropout, share = batch
        return jnp.sum(share * (_forward(weights, rows, dropout) - wanted) ** 2)

    def epoch(state: _Training) -> _Training:
        def step(carried: tuple[Weights, Any], batch: Any) -> tuple[tuple[Weights, Any], Array]:
            weights, adam = carried
            value, gradient = jax.value_and_grad(loss)(weights, batch)
            updates, adam = _adam.update(gradient, adam, weights)
            return (optax.apply_updates(weights, optax.tree.scale(state.plateau.scale, updates)), adam), value

        order_key, dropout_key = jax.random.split(jax.random.fold_in(key, state.epoch))
        order = jnp.resize(jax.random.permutation(order_key, count), (batches, BATCH))
        dropout = jax.random.bernoulli(dropout_key, _KEPT, (batches, 3, BATCH, HIDDEN)) / _KEPT
        data = (tuple(part[order] for part in inputs), targets[order], dropout, counted / counted.sum(1, keepdims=True))
        (weights, adam), values = jax.lax.scan(step, (state.weights, state.adam), data)
        validation = jnp.mean((predict(weights, held_out) - held_targets) ** 2)
        _, plateau = _plateau.update(jnp.ones(()), state.plateau, value=validation)
        best = optax.tree.where(
            validation < state.best_loss,
            (weights, validation, state.epoch),
            (state.best_weights, state.best_loss, state.best_epoch),
        )
        losses = state.losses.at[state.epoch].set(jnp.stack([values.mean(), validation]))
        return _Training(state.epoch + 1, weights, adam, plateau, best[0], best[1], best[2], losses)

    weights, losses = _initial(start_key, inputs), jnp.full((EPOCHS, 2), jnp.nan)
    first = _Training(0, weights, _adam.init(weights), _plateau.init(jnp.ones(())), weights, jnp.inf, 0, losses)
    last = jax.lax.while_loop(
        lambda state: (state.epoch < EPOCHS) & (state.epoch - state.best_epoch <= PATIENCE), epoch, first
    )
    return last.best_weights, last.losses
