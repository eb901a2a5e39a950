"""Trains one module with `transformers.Trainer`, and resumes an interrupted run."""

import json
import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.utils import WEIGHTS_NAME

from dravidian_sarcasm.evaluation.scores import compute_macro_f1
from dravidian_sarcasm.inference.devices import resolve_device
from dravidian_sarcasm.training.batches import BatchLoader, EncodedTexts
from dravidian_sarcasm.training.module import TrainingModule
from dravidian_sarcasm.training.optimizer import SparseEmbeddingAdamW
from dravidian_sarcasm.training.recipes import OptimizerSettings
from dravidian_sarcasm.training.saving import translate_write_errors
from dravidian_sarcasm.training_record import EpochRecord

logger = logging.getLogger(__name__)


class _ProgressCallback(TrainerCallback):
    """Reports on standard error. The Trainer's own callback would print into the report."""

    def __init__(self, stage: str) -> None:
        self._stage = stage

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step:
            logger.info("%s: resuming after epoch %.0f", self._stage, state.epoch)
        self._progress_bar = tqdm(
            desc=self._stage, total=state.max_steps, initial=state.global_step, leave=False, disable=None
        )

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress_bar.update()

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        (_name, epoch), *metrics = _collect_history(state.log_history)[-1].items()
        summary = ", ".join(
            f"{name.replace('_', ' ')} {value:.3f}" for name, value in metrics if value is not None
        )
        self._progress_bar.clear()
        logger.info("%s: epoch %s/%s, %s", self._stage, epoch, args.num_train_epochs, summary)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress_bar.close()


class _Trainer(Trainer):
    is_resumable = True

    def get_train_dataloader(self) -> Any:
        return self.train_dataset

    def floating_point_ops(self, inputs: Any) -> int:
        return 0

    def _get_grad_norm(self, model: Any, grad_norm: Any = None) -> Any:
        # The Trainer would compute a norm only to log it, and cannot for a sparse gradient.
        return grad_norm

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        if self.is_resumable:
            with translate_write_errors(Path(str(self.args.output_dir))):
                super()._save_checkpoint(*args, **kwargs)

    def _save(self, output_dir: Any = None, state_dict: Any = None) -> None:
        # safetensors refuses tied weights, such as BART's.
        Path(output_dir).mkdir(parents=True, exist_ok=True)
        torch.save(self.model.state_dict(), Path(output_dir, WEIGHTS_NAME))  # type: ignore[union-attr]

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        inputs, labels = self.eval_dataset  # type: ignore[misc]
        logits = self.model.predict_logits(inputs)  # type: ignore[union-attr, operator]
        metrics = {
            "tuning_loss": float(np.logaddexp(0, np.where(labels == 1, -logits, logits)).mean()),
            "tuning_macro_f1": compute_macro_f1(labels, (logits >= 0).astype(int)),
        }
        self.log(metrics)
        return metrics


def _collect_history(logs: list[dict[str, Any]]) -> list[EpochRecord]:
    logs_by_epoch: dict[int, dict[str, Any]] = {}
    for log in logs:
        logs_by_epoch.setdefault(round(log["epoch"]), {}).update(log)
    return [
        EpochRecord(
            epoch=epoch,
            train_loss=log.get("loss"),
            tuning_loss=log.get("tuning_loss"),
            tuning_macro_f1=log.get("tuning_macro_f1"),
        )
        for epoch, log in logs_by_epoch.items()
    ]


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _find_complete_checkpoint(state_directory: Path) -> str | None:
    """The Trainer writes its state file last, so a checkpoint with a readable one is complete."""
    paths = sorted(state_directory.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1]))
    for path in paths:
        with suppress(OSError, ValueError):
            json.loads((path / "trainer_state.json").read_bytes())
            return str(path)
    return None


def train_module(
    module: TrainingModule,
    batches: BatchLoader,
    settings: OptimizerSettings,
    *,
    stage: str,
    tuning: tuple[EncodedTexts, np.ndarray] | None = None,
    state_directory: Path | None = None,
    device: str | None = None,
) -> list[EpochRecord]:
    """Train `module` in place, and return its learning curves. `state_directory` makes the run resumable."""
    torch_device = resolve_device(device)
    # The Trainer has no argument for a device index.
    os.environ["ACCELERATE_TORCH_DEVICE"] = str(torch_device)
    with tempfile.TemporaryDirectory() as temp_directory:
        output_directory = Path(state_directory or temp_directory, stage)
        arguments = TrainingArguments(
            output_dir=str(output_directory),
            seed=batches.seed,
            num_train_epochs=settings.epochs,
            per_device_train_batch_size=batches.batch_size,
            lr_scheduler_type=settings.schedule,
            warmup_steps=settings.warmup_fraction,
            max_grad_norm=settings.max_grad_norm,
            eval_strategy="epoch" if tuning else "no",
            logging_strategy="epoch",
            save_strategy="epoch",
            save_total_limit=1,
            logging_nan_inf_filter=False,
            bf16=settings.mixed_precision and has_fast_bfloat16(torch_device),
            use_cpu=torch_device.type == "cpu",
            disable_tqdm=True,
            report_to="none",
        )
        # A batch's words cannot be split between GPUs.
        arguments._n_gpu = min(arguments.n_gpu, 1)
        module.to(arguments.device)
        embeddings = module.get_sparse_embeddings()
        layers = [
            weights for weights in module.parameters() if weights.requires_grad and weights is not embeddings
        ]
        trainer = _Trainer(
            model=module,
            args=arguments,
            train_dataset=batches,
            eval_dataset=tuning,
            optimizers=(SparseEmbeddingAdamW(layers, embeddings, settings), None),
            callbacks=[_ProgressCallback(stage)],
        )
        trainer.is_resumable = state_directory is not None
        trainer.remove_callback(PrinterCallback)
        trainer.train(resume_from_checkpoint=_find_complete_checkpoint(output_directory))
    return _collect_history(trainer.state.log_history)
