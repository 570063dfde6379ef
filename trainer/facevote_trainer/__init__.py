"""Photos in, model out."""

from facevote_trainer.evaluation import Evaluation, evaluate
from facevote_trainer.recipe import Recipe
from facevote_trainer.training import Model, train

__all__ = ["Evaluation", "Model", "Recipe", "evaluate", "train"]
