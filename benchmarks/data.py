"""Where the research data and the networks are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("FACEVOTE_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
NETWORKS = SHARED / "models"
STATISTICS = ROOT / "trainer/facevote_trainer/profiles/statistics"
