"""How much is kept, and for how long. Each count is for one person at one door."""

DAY = 86400.0

OLDEST_TAKEN = 7 * DAY  # a door that was cut off sends its sightings late
PENDING_LASTS = 14 * DAY
FAVOURED_FOR = 30 * DAY  # for which everyday visits do not take the place of a learnt near miss

MOST_UNJUDGED = 20  # of each kind
MOST_VOUCHED_IN_A_DAY = 3  # the first stay, so that no later try can push one out
MOST_OFFERS = 3  # the latest stay
MOST_SCORES = 30  # of learnable visits, and as many of the others
WEEKLY_SCORES_LAST = 365 * DAY  # beyond those, one a week shows a slow fall
