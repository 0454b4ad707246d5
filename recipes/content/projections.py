"""Two linear maps, for questions and for answers, trained with a contrastive loss (InfoNCE) and Adam."""

import numpy as np

_EPOCHS, _BATCH, _LEARNING_RATE = 6, 512, 4e-3
_INVERSE_TEMPERATURE = 9
_PULL_TO_IDENTITY = 0.007  # keeps the encoder's own judgement on subjects that the corpus lacks


def fit_projections(questions: np.ndarray, answers: np.ndarray) -> dict[str, np.ndarray]:
    """`answers` has several vectors for each question, of which each step draws one."""
    rng, (count, views, size) = np.random.default_rng(0), answers.shape
    identity = np.eye(size + 1, size, dtype=np.float32)
    layers = np.array([identity, identity])
    mean, variance, step = np.zeros_like(layers), np.zeros_like(layers), 0
    for epoch in range(_EPOCHS):
        for batch in np.array_split(rng.permutation(count), count // _BATCH):
            pairs = np.array([questions[batch], answers[batch, rng.integers(views, size=len(batch))]])
            inputs = np.pad(pairs, ((0, 0), (0, 0), (0, 1)), constant_values=1).astype(np.float32)
            outputs = inputs @ layers
            norms = np.linalg.norm(outputs, axis=2, keepdims=True)
            units = outputs / norms
            odds = np.exp(_INVERSE_TEMPERATURE * units[0] @ units[1].T)
            errors = (
                odds / odds.sum(1, keepdims=True) + odds / odds.sum(0) - 2 * np.eye(len(batch), dtype="f")
            )
            at_units = (
                np.array([errors @ units[1], errors.T @ units[0]]) * _INVERSE_TEMPERATURE / len(batch) / 2
            )
            at_outputs = (at_units - units * (at_units * units).sum(2, keepdims=True)) / norms
            gradient = inputs.transpose(0, 2, 1) @ at_outputs + _PULL_TO_IDENTITY * (layers - identity)
            step += 1
            mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
            change = mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
            layers -= _LEARNING_RATE * (1 - epoch / _EPOCHS) * change
    return {"question": layers[0], "answer": layers[1]}
