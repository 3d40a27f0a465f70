"""A network on raw graphs that no renumbering of the nodes can change, in JAX.

It pools learned functions of the edge weights, raises the pools to learned powers, and multiplies by learned
forms in the features at the two ends of an edge. An edge function is read off at fixed knots, so the sums over
edges are made once and a training step does not depend on the size of the graphs.
"""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array

STARTS = 6
_GATES, _TERMS = 2, 2
_ROUNDS, _STEPS = 60, 100
_SPARSITY = 4e-5
Weights = dict[str, Array]
Inputs = tuple[Array, Array]
"""Edge weight at each knot for each kind of pair, and edge-weighted products of node features."""


def _initial(key: Array, inputs: Inputs) -> Weights:
    kinds, (centre, powers) = inputs[0].shape[1], jax.random.split(key)
    return {
        "centre": jax.random.uniform(centre, (_GATES,), minval=0.2, maxval=0.8),
        "sharpness": jnp.full(_GATES, 2.5),
        "powers": 0.1 * jax.random.normal(powers, (kinds * (1 + _GATES), _TERMS)),
        "forms": jnp.zeros((inputs[1].shape[1], _TERMS)),
        "factors": jnp.resize(jnp.array([1.0, 0.1]), (_TERMS,)),
        "offset": jnp.zeros(()),
    }


def _logarithms(weights: Weights, edges: Array) -> Array:
    knots = jnp.linspace(0, 1, edges.shape[2])[:, None]
    slopes = jnp.exp(weights["sharpness"]) * jnp.resize(jnp.array([1, -1]), (_GATES,))
    gates = jnp.concatenate([jnp.ones_like(knots), jax.nn.sigmoid(slopes * (knots - weights["centre"]))], axis=1)
    return jnp.log((edges @ gates).reshape(len(edges), -1) + 1e-6)


@jax.jit
def predict(weights: Weights, inputs: Inputs) -> Array:
    powers = jnp.exp(_logarithms(weights, inputs[0]) @ weights["powers"])
    return (powers * (weights["factors"] + 0.1 * inputs[1] @ weights["forms"])).sum(axis=1) + weights["offset"]


@jax.jit
def train(seed: Array, inputs: Inputs, targets: Array, held_out: Inputs, held_targets: Array) -> tuple[Weights, Array]:
    """One start: its last weights, and the training and validation loss after every 100 steps."""
    adam = optax.flatten(optax.adam(optax.cosine_decay_schedule(0.02, _ROUNDS * _STEPS), b2=0.99))

    def loss(weights: Weights) -> Array:
        # Ratios have heavy tails, and a squared error would attend to the few largest alone.
        error = optax.huber_loss(predict(weights, inputs), targets, delta=0.02).mean()
        return jnp.asarray(error + _SPARSITY * (jnp.abs(weights["powers"]).sum() + jnp.abs(weights["forms"]).sum()))

    def step(_: int, carried: Any) -> Any:
        updates, state = adam.update(jax.grad(loss)(carried[0]), carried[1])
        return optax.apply_updates(carried[0], updates), state

    def round_of_steps(carried: Any, _: None) -> tuple[Any, Array]:
        carried = jax.lax.fori_loop(0, _STEPS, step, carried)
        splits = ((inputs, targets), (held_out, held_targets))
        return carried, jnp.stack([jnp.mean((predict(carried[0], rows) - wanted) ** 2) for rows, wanted in splits])

    weights = _initial(jax.random.key(seed), inputs)
    (weights, _), losses = jax.lax.scan(round_of_steps, (weights, adam.init(weights)), length=_ROUNDS)
    return weights, losses
