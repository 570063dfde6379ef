"""Picture in, identity out."""

from facevote.batch.claims import read_claims
from facevote.batch.identification import identify_all
from facevote.batch.verification import verify_all
from facevote.explain import explain
from facevote.recognizer import Recognizer
from facevote.results import Candidate, Face, Identification, Verdict
from facevote.summary import summarise
from facevote_models.errors import FacevoteError, ModelError, PictureError

__all__ = [
    "Candidate",
    "Face",
    "FacevoteError",
    "Identification",
    "ModelError",
    "PictureError",
    "Recognizer",
    "Verdict",
    "explain",
    "identify_all",
    "read_claims",
    "summarise",
    "verify_all",
]
