"""Codes from pixel regions: the published method's stages up to the comparison."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.regions import cut, shifted, unit
from facevote_trainer.method.subspaces import fit_subspaces

AT_ONCE = 8  # faces whose shifts are encoded together, within the cache


@dataclass(frozen=True)
class PixelSpace:
    recipe: Recipe
    mean: Array  # regions x 1 x pixels
    projection: Array  # regions x pixels x code

    @classmethod
    def fit(cls, faces: Array, labels: Array, recipe: Recipe) -> Self:
        regions = cut(faces, recipe.grid, recipe.normalisation)
        return cls(recipe, *fit_subspaces(regions, labels, recipe))

    def encode(self, faces: Array) -> Array:
        """regions x faces x code"""
        regions = cut(faces, self.recipe.grid, self.recipe.normalisation)
        regions -= self.mean
        codes = (self.projection.mT @ regions.mT).mT
        return unit(codes) if self.recipe.unit_codes else codes

    def encode_shifts(self, faces: Array) -> Array:
        """regions x faces x shifts x code"""
        regions, _, size = self.projection.shape
        shifts = (2 * self.recipe.shift + 1) ** 2
        codes = np.empty((regions, size, len(faces) * shifts), np.float32).mT
        for at in range(0, len(faces), AT_ONCE):
            moved = shifted(faces[at : at + AT_ONCE], self.recipe.shift)
            part = self.encode(moved.reshape(-1, *faces.shape[1:]))
            codes[:, at * shifts : (at + AT_ONCE) * shifts] = part
        return codes.reshape(regions, len(faces), shifts, size)
