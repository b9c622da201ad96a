"""How large a notation and a roll may be. Everything is judged before a die is thrown."""

MIN_SIDES = 2
MAX_SIDES = 10_000
MAX_LISTED_VALUES = 100  # on a die with its own values, unless they are one run
MAX_DICE = 1_000  # in one round, before explosions
MAX_ROUNDS = 10_000
MAX_DICE_PER_ROLL = 1_000_000
MAX_UNIQUE_FACES = 1_000_000  # sides times rounds, over all terms of dice that differ
MAX_NUMBER = 1_000_000
MAX_LENGTH = 500  # characters, both as typed and in canonical form
MAX_DEPTH = 20  # brackets within brackets

# Nothing is capped while rolling, since a cap would bend the odds. These bound the expected work instead.
MAX_THROWS_PER_DIE = 100
MAX_THROWS_PER_ROLL = 2_000_000

# Every subexpression stays below this, so that JavaScript and spreadsheets read each total exactly.
VALUE_LIMIT = 2**53
# For that purpose an exploding die counts as this many dice. The longest chain allowed goes on with
# probability 0.99, and so gets this far less than once in 10^43 throws.
EXPLOSION_ALLOWANCE = 10_000
