"""What the three networks share in training with PyTorch."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

_MIN_HALVED_SIZE = 1000
MASKS = ("words", "spans")  # inputs whose columns vary too


class StateProjection(nn.Module):
    """A linear layer on standardised encoder states. In training, whole inputs are dropped at random."""

    def __init__(self, sample: Tensor, width: int, dropout: float) -> None:
        super().__init__()
        self.centre, self.spread = sample.float().mean(0), sample.float().std(0) + 1e-3
        self.linear, self.dropout = nn.Linear(sample.shape[1], width), nn.Dropout(dropout)

    def merged(self) -> tuple[Tensor, Tensor]:
        """The weight and the bias for states as they are."""
        weight = self.linear.weight * self.dropout(1 / self.spread)
        return weight, self.linear.bias - weight @ self.centre

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return nn.functional.linear(states.float(), *self.merged())
        standardised = (states.float() - self.centre) * self.dropout(1 / self.spread)
        with torch.autocast("cpu", torch.bfloat16):
            return self.linear(standardised).float()


def batches(count: int, size: int, epochs: float, seed: int = 0) -> list[np.ndarray]:
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(count) for _ in range(int(np.ceil(epochs)))])
    return np.array_split(order[: int(count * epochs)], int(count * epochs) // size)


def fit(
    network: nn.Module,
    loss: Callable[[np.ndarray], Tensor],
    steps: Sequence[np.ndarray],
    rate: float,
    weight_decay: float,
    projection_share: float = 0.3,
) -> None:
    """Minimise the loss of each batch in turn. The projection of the states learns at a share of the rate."""
    projections = [m.linear.weight for m in network.modules() if isinstance(m, StateProjection)]
    others = [weight for weight in network.parameters() if all(weight is not p for p in projections)]
    groups = [{"params": projections}, {"params": others}]
    optimiser = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
    rates = [projection_share * rate, rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, len(steps), pct_start=0.1)
    network.train()
    for batch in steps:
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
        schedule.step()
    network.eval()


def _in_half_precision(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """Store the large weights as float16, and yield the nodes that cast them back."""
    for weight in graph.initializer:
        name, values = weight.name, numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size >= _MIN_HALVED_SIZE:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            yield helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT)


def exported(network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> bytes:
    """The network as an ONNX model that takes inputs of any size."""
    file = io.BytesIO()
    warnings.simplefilter("ignore")  # of the exporter's age, and of axes without names
    torch.onnx.export(
        network,
        tuple(tensor.float() if tensor.is_floating_point() else tensor for tensor in inputs.values()),
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes={name: [0, 1] if name in MASKS else [0] for name in (*inputs, *outputs)},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    for cast in list(_in_half_precision(model.graph)):
        model.graph.node.insert(0, cast)
    return model.SerializeToString()
