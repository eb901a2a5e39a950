"""`dravidian-sarcasm train`."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dravidian_sarcasm.cli.options import (
    add_data_directory_option,
    add_device_option,
    add_input_options,
    get_labeled_input_options,
)
from dravidian_sarcasm.persistence.checkpoint import resolve_checkpoint
from dravidian_sarcasm.training.config import TrainingConfig, get_recipe_name
from dravidian_sarcasm.training.recipes import BALANCE_MODES, PRESETS, RECIPES, SUBWORD_RECIPES, Recipe
from dravidian_sarcasm_data.errors import InputError, require_extra

if TYPE_CHECKING:
    from dravidian_sarcasm.training.run import TrainingResult

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--language",
        required=True,
        type=str.lower,
        help="a language of the dataset; any name with --train-file",
    )
    add("--dataset", choices=SUBWORD_RECIPES, help="default: fire2024, the shared task")
    add("--recipe", choices=RECIPES, help="default: subword, or that of --init-from")
    add(
        "--preset", choices=PRESETS, help="for subword: long distils teachers into a student (default: quick)"
    )
    add("--encoder", metavar="NAME_OR_DIR", help="for transformer (default: multilingual DistilBERT)")
    add("--output", type=Path, metavar="DIR", help="the new checkpoint (default: runs/LANGUAGE-RECIPE)")
    add("--train-on", choices=("train", "train+dev"), help="default: train, and train+dev for paper")
    add("--balance", choices=BALANCE_MODES, help="how to rebalance the labels (default: none)")
    add("--no-extra-data", action="store_true", help="use only the dataset's own comments")
    add("--epochs", type=int, metavar="N", help="default: the recipe's; cross-validated with --init-from")
    add("--seed", type=int, default=0, metavar="N")
    add_device_option(parser)
    add_data_directory_option(parser)
    group = parser.add_argument_group("your own comments")
    add = group.add_argument
    add("--train-file", type=Path, metavar="FILE", help="labelled comments: a file or a directory")
    add("--validation-file", type=Path, metavar="FILE", help="to report on (default: held-out rows)")
    add("--init-from", metavar="MODEL", help="adapt a bundled model, a directory or a Hub id")
    add_input_options(group, labels=True, context=True)


def _select_recipe(arguments: argparse.Namespace, initial_checkpoint: Path | None) -> Recipe:
    inherited_name = get_recipe_name(initial_checkpoint) if initial_checkpoint else None
    name = arguments.recipe or inherited_name or ("transformer" if arguments.encoder else "subword")
    is_general = arguments.dataset == "general"
    conflicts = {
        f"--init-from is a {inherited_name} model; omit --recipe": inherited_name and name != inherited_name,
        "--encoder is for a new transformer model": arguments.encoder
        and (name != "transformer" or initial_checkpoint),
        "--preset is for a new subword model": arguments.preset and (name != "subword" or initial_checkpoint),
        "--train-on is for the shared task only": arguments.train_on and (arguments.train_file or is_general),
        "give either --dataset or --train-file": arguments.dataset and arguments.train_file,
        f"--epochs must be at least 1, got {arguments.epochs}": arguments.epochs is not None
        and arguments.epochs < 1,
    }
    for message, applies in conflicts.items():
        if applies:
            raise InputError(message)
    recipe = RECIPES[name]
    if name == "subword":
        recipe = SUBWORD_RECIPES[arguments.dataset or "fire2024"][arguments.preset or "quick"]
    overrides = {option: getattr(arguments, option) for option in ("encoder", "train_on", "balance")}
    recipe = replace(recipe, **{option: value for option, value in overrides.items() if value})
    recipe = recipe.replace_optimizer(epochs=arguments.epochs or recipe.optimizer.epochs)
    return replace(recipe, extra_data=False) if arguments.no_extra_data else recipe


def prepare_libraries() -> None:
    require_extra("train", "training")
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()


def print_result(result: TrainingResult) -> None:
    from dravidian_sarcasm.evaluation import format_report
    from dravidian_sarcasm.training.adaptation_report import format_adaptation_report

    print(format_report(result.evaluation))
    for other in filter(None, (result.without_overlap, *result.other_sources.values())):
        auc = "" if other.auc is None else f", AUC {other.auc:.3f}"
        print(f"\nMacro-F1 on {other.rows} ({other.count:,} rows): {other.macro_f1:.3f}{auc}")
    if result.test:
        print(f"\n{format_report(result.test)}")
    if result.adaptation:
        print(f"\n{format_adaptation_report(result.adaptation)}")


def run_command(arguments: argparse.Namespace) -> None:
    initial_checkpoint = resolve_checkpoint(arguments.init_from) if arguments.init_from else None
    recipe = _select_recipe(arguments, initial_checkpoint)
    dataset_suffix = "-general" if arguments.dataset == "general" else ""
    config = TrainingConfig(
        language=arguments.language,
        recipe=recipe,
        output_directory=arguments.output
        or Path("runs", f"{arguments.language}-{recipe.name}{dataset_suffix}"),
        seed=arguments.seed,
        dataset=arguments.dataset or "fire2024",
        data_dir=arguments.data_dir,
        train_file=arguments.train_file,
        validation_file=arguments.validation_file,
        read_options=get_labeled_input_options(arguments),
        initial_checkpoint=initial_checkpoint,
        device=arguments.device,
        adaptation_epochs=arguments.epochs if initial_checkpoint else None,
    )
    prepare_libraries()
    from dravidian_sarcasm.training.run import get_mistakes_path, run_training

    print_result(run_training(config))
    logger.info("saved the checkpoint and its reports in %s", config.output_directory)
    logger.info(
        "its most confident mistakes, which quote comments, are in %s",
        get_mistakes_path(config.output_directory),
    )
