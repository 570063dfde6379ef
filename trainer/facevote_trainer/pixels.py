"""Codes from pixel regions: the published method's stages up to the comparison."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facevote.pictures import Array
from facevote_trainer.recipe import Recipe
from facevote_trainer.regions import cut, shifted, unit
from facevote_trainer.subspaces import fit_subspaces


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
        codes = (regions - self.mean) @ self.projection
        return unit(codes) if self.recipe.unit_codes else codes

    def encode_shifts(self, faces: Array) -> Array:
        """regions x faces x shifts x code"""
        regions, _, size = self.projection.shape
        shifts = (2 * self.recipe.shift + 1) ** 2
        codes = np.empty((regions, len(faces), shifts, size), np.float32)
        for at in range(0, len(faces), 16):
            moved = shifted(faces[at : at + 16], self.recipe.shift).reshape(-1, *faces.shape[1:])
            codes[:, at : at + 16] = self.encode(moved).reshape(regions, -1, shifts, size)
        return codes
