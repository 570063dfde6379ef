"""Photos in, model out."""

from facevote_trainer.method.recipe import Recipe
from facevote_trainer.reporting.evaluation import Evaluation, evaluate
from facevote_trainer.training import Model, train

__all__ = ["Evaluation", "Model", "Recipe", "evaluate", "train"]
