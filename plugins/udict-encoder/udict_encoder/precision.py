"""Making a model as fast as its device allows. Low precision is used only where a trial shows it faster, and right."""

import time
from collections.abc import Callable

import torch

_TRIAL_SHAPE = (256, 768)  # tokens, width
_WORTHWHILE = 1.3  # times as fast
_TOLERANCE = 0.02


class Int8Linear(torch.nn.Module):
    """A linear layer with a scale for each output and each token, so that one token's outlier blurs no other's."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight, scales = _rounded(layer.weight.data.float())
        self._scales = scales[:, 0]
        self._bias = torch.zeros(len(scales)) if layer.bias is None else layer.bias.data.float()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        rows, scales = _rounded(tokens.reshape(-1, tokens.shape[-1]))
        products = torch._int_mm(rows, self.weight.t())
        return torch.addcmul(self._bias, products * scales, self._scales).view(*tokens.shape[:-1], -1)


def speed_up(model: torch.nn.Module, device: str) -> str:
    """Change the model in place. Returns the name of the precision that it then has."""
    if device != "cpu":
        model.half()
        return "float16"
    precision = _fastest_on_cpu()
    if precision == "bfloat16":
        model.bfloat16()
    for parent in list(model.modules()) if precision == "int8" else ():
        for name, layer in parent.named_children():
            if isinstance(layer, torch.nn.Linear):
                setattr(parent, name, Int8Linear(layer))
    return precision


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Whole numbers from -127 to 127, and each row's scale."""
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12) / 127
    return (rows / scales).round_().to(torch.int8), scales


def _fastest_on_cpu() -> str:
    """Without the instructions for them, products in int8 may overflow, and those in bfloat16 are slow."""
    random = torch.Generator().manual_seed(0)
    layer = torch.nn.Linear(_TRIAL_SHAPE[1], _TRIAL_SHAPE[1], bias=False).requires_grad_(False)
    layer.weight.data = torch.randn(layer.weight.shape, generator=random).sign()  # the largest that int8 can meet
    tokens = torch.randn(_TRIAL_SHAPE, generator=random).sign()
    halves = tokens.bfloat16(), layer.weight.data.bfloat16()
    rounded = Int8Linear(layer)
    trials: dict[str, Callable[[], torch.Tensor]] = {
        "int8": lambda: rounded(tokens),
        "bfloat16": lambda: torch.nn.functional.linear(*halves),
    }
    exact = layer(tokens)
    seconds = {"float32": _seconds(lambda: layer(tokens)) / _WORTHWHILE}
    for name, trial in trials.items():
        try:
            if (trial().float() - exact).norm() <= _TOLERANCE * exact.norm():
                seconds[name] = _seconds(trial)
        except RuntimeError:  # this build of PyTorch lacks it
            continue
    return min(seconds, key=seconds.__getitem__)


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
