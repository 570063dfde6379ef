"""Photos in, model out."""

from facevote_trainer.method.recipe import Recipe
from facevote_trainer.model import Model
from facevote_trainer.reporting.evaluation import Evaluation, evaluate
from facevote_trainer.training import train

__all__ = ["Evaluation", "Model", "Recipe", "evaluate", "train"]
