"""What a door gains by learning its people, at default settings, with stock's figures beside ours.

python -m benchmarks.learning [--tuning] [admitted first-visit look-alikes centring]

No set shows many people at one door over many days, so other things stand in for a visit:

- In LFW, CFP and the real masks, a visit is one web photo, and each is counted as another day.
- At 60 pixels and in 1080p, it is eight frames of a webcam clip, set in a scene and put through
  H.264. There are three members and five strangers, and no day that was learnt is scored.

Every visit is taken to pass the proofs against pictures. A member who is asked for their key shows
it, and a manager is taken to approve that sighting by the next day, unless a row says otherwise.
The door retrains each night. The rules, the training and the gallery are the product's own; the
door's program, the console and the exported graph are not run. Every other person is for tuning.
Those whose photo the trainer refuses are left out of our rows. Look-alikes come from all people.
"""

import argparse

from benchmarks.learning import admitted, centring, first_visit, look_alikes

PARTS = {
    "admitted": admitted.main,
    "first-visit": first_visit.main,
    "look-alikes": look_alikes.main,
    "centring": centring.main,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](options.tuning)
