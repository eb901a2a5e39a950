"""Training recipes, as data. Every recipe goes through the same training run."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

BALANCE_MODES = ("none", "weights", "oversample", "undersample")
PRESETS = ("quick", "long")


@dataclass(frozen=True)
class OptimizerSettings:
    epochs: int
    batch_size: int
    learning_rate: float
    embedding_learning_rate: float = 0.0  # for sparse Adagrad; at 0, the embeddings use Adam too
    schedule: str = "linear"
    warmup_fraction: float = 0.0
    weight_decay: float = 0.01
    max_grad_norm: float = 0.0
    mixed_precision: bool = False  # where the hardware supports bfloat16
    threads: int | None = None


@dataclass(frozen=True)
class DistillationSettings:
    splices_per_comment: int
    teacher: Recipe
    fold_count: int  # each fold is left out by one BiLSTM teacher and one linear teacher
    max_splices_per_source: int = 400_000


@dataclass(frozen=True)
class Recipe:
    name: str
    optimizer: OptimizerSettings
    model: dict[str, Any] = field(default_factory=dict)  # BiLstmConfig's fields, unless `encoder` is set
    encoder: str | None = None
    distillation: DistillationSettings | None = None
    balance: str = "none"
    train_on: str = "train"
    tune_threshold: bool = True
    extra_data: bool = False
    both_scripts: bool = False  # also train on each comment transliterated to the other script
    auxiliary_weight: float = 0.0
    consistency_weight: float = 0.0  # above 0, each batch has two forward passes, which must agree
    min_comment_count: int = 5  # a word in fewer comments stays out of the published vocabulary

    def replace_optimizer(self, **changes: Any) -> Self:
        return replace(self, optimizer=replace(self.optimizer, **changes))

    def to_settings(self) -> dict[str, Any]:
        """Return the `settings` of metrics.json. Its keys are stored names, independent of the fields'."""
        optimizer, distillation = self.optimizer, self.distillation
        return {
            "name": self.name,
            "epochs": optimizer.epochs,
            "batch_size": optimizer.batch_size,
            "learning_rate": optimizer.learning_rate,
            "model": self.model,
            "encoder": self.encoder,
            "table_learning_rate": optimizer.embedding_learning_rate,
            "schedule": optimizer.schedule,
            "warmup_share": optimizer.warmup_fraction,
            "weight_decay": optimizer.weight_decay,
            "max_grad_norm": optimizer.max_grad_norm,
            "mixed_precision": optimizer.mixed_precision,
            "threads": optimizer.threads,
            "balance": self.balance,
            "train_on": self.train_on,
            "tune_decision": self.tune_threshold,
            "extra_data": self.extra_data,
            "both_scripts": self.both_scripts,
            "auxiliary_weight": self.auxiliary_weight,
            "consistency_weight": self.consistency_weight,
            "min_comment_count": self.min_comment_count,
            "teacher": distillation and distillation.teacher.to_settings(),
            "teachers": distillation.fold_count if distillation else 0,
            "spliced_per_comment": distillation.splices_per_comment if distillation else 0,
        }


PAPER = Recipe(
    "paper",
    OptimizerSettings(epochs=10, batch_size=32, learning_rate=1e-3, schedule="constant", weight_decay=0.0),
    model={"vocab_size": 20_000, "embedding_size": 256, "hidden_sizes": (128, 64, 32), "dense_size": 32},
    train_on="train+dev",
    tune_threshold=False,
)
SUBWORD = Recipe(
    "subword",
    # One thread, because a step is too small to parallelize.
    OptimizerSettings(epochs=6, batch_size=64, learning_rate=4e-3, embedding_learning_rate=0.08, threads=1),
    model={
        "vocab_size": 18_000,
        "ngram_count": 110_000,
        "embedding_size": 48,
        "hidden_sizes": (64,),
        "pooling": "summary",
        "dense_size": 64,
        "initialisation": "torch",
        "dropout": 0.1,
        "embedding_dropout": 0.2,
        "ngram_dropout": 0.6,
    },
    extra_data=True,
    auxiliary_weight=0.4,
    consistency_weight=3.0,
)
ENSEMBLE_TEACHER = replace(
    SUBWORD.replace_optimizer(epochs=8),
    # A teacher is never saved, so its embeddings can be wide. More dropout lets it train for longer.
    model=SUBWORD.model | {"embedding_size": 96, "hidden_sizes": (32,), "ngram_dropout": 0.7},
    consistency_weight=2.5,
)
SUBWORD_LONG = replace(
    SUBWORD.replace_optimizer(epochs=3, batch_size=128, learning_rate=6e-3),
    # The teachers' scores are smooth, so a narrow student with little dropout fits them closely.
    model=SUBWORD.model
    | {"embedding_size": 24, "hidden_sizes": (16,), "dense_size": 32}
    | {"dropout": 0.0, "embedding_dropout": 0.0, "ngram_dropout": 0.2},
    auxiliary_weight=0.0,
    consistency_weight=0.0,
    distillation=DistillationSettings(splices_per_comment=30, teacher=ENSEMBLE_TEACHER, fold_count=10),
)
GENERAL = replace(
    SUBWORD.replace_optimizer(epochs=3, batch_size=128),
    both_scripts=True,
    auxiliary_weight=0.0,
    consistency_weight=0.0,
)
GENERAL_TEACHER = replace(
    GENERAL.replace_optimizer(epochs=4),
    model=ENSEMBLE_TEACHER.model | {"embedding_size": 64, "ngram_dropout": 0.6},
)
GENERAL_LONG = replace(
    SUBWORD_LONG.replace_optimizer(epochs=2, batch_size=256),
    model=SUBWORD_LONG.model | {"vocab_size": 16_000, "ngram_count": 88_000, "embedding_size": 32},
    both_scripts=True,
    distillation=DistillationSettings(16, GENERAL_TEACHER, fold_count=4, max_splices_per_source=130_000),
)
TRANSFORMER = Recipe(
    "transformer",
    OptimizerSettings(
        epochs=2,
        batch_size=32,
        learning_rate=5e-5,
        warmup_fraction=0.1,
        max_grad_norm=1.0,
        mixed_precision=True,
    ),
    encoder="distilbert/distilbert-base-multilingual-cased",
)
RECIPES = {recipe.name: recipe for recipe in (SUBWORD, PAPER, TRANSFORMER)}
# By dataset, then by preset. A user's file takes those of fire2024.
SUBWORD_RECIPES = {
    "fire2024": {"quick": SUBWORD, "long": SUBWORD_LONG},
    "general": {"quick": GENERAL, "long": GENERAL_LONG},
}
