"""Selects the torch device."""

import torch

from dravidian_sarcasm_data.errors import PARAMETER, InputError


def resolve_device(name: str | None) -> torch.device:
    """Validate `name`. None selects a CUDA device if there is one, and otherwise the CPU."""
    cuda_count = torch.cuda.device_count()
    if name is None:
        return torch.device("cuda" if cuda_count else "cpu")
    choices = ["cpu", *(["cuda"] if cuda_count else []), *(f"cuda:{index}" for index in range(cuda_count))]
    if name not in choices:
        message = f"{PARAMETER} must be one of {', '.join(choices)} on this machine, got {name!r}"
        raise InputError(message, parameter="device")
    return torch.device(name)
