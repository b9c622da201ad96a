"""Two players who trust neither each other nor the server, and are never online together.

They agree on a room, and pass on what each step prints by any means, such as mail. Each works in a folder
of their own, with TERNING_SERVER, TERNING_KEY and ROOM set.

    Red:   python duel.py commit              prints Red's commit
    Blue:  python duel.py open TOKEN COMMIT   opens the roll, sends Blue's seed, and prints the roll's id
    Red:   python duel.py answer ROLL         checks the roll, sends Red's seed, and prints the winner
    Blue:  python duel.py result              prints the winner

TOKEN is Blue's, made with `may_set_ref`.
"""

import json
import os
import sys
from pathlib import Path

from terning.client import Pledge, Roll, RollRequest, Terning, commit_to, new_seed

# A room takes a ref once, so whoever dislikes the dice can neither open the duel again nor reroll it.
DUEL: RollRequest = {"notation": "1d2", "label": "1: Red wins, 2: Blue wins", "ref": "duel", "max_throws": 1}
ROOM = os.environ["ROOM"]
SEED, PLEDGE = Path("seed.txt"), Path("pledge.json")
dice = Terning(os.environ["TERNING_SERVER"], key=os.environ["TERNING_KEY"])


def my_seed() -> str:
    if not SEED.exists():
        SEED.write_text(new_seed())
    return SEED.read_text()


def pledge(roll: Roll | str) -> Pledge:
    """Saved before the seed is sent, since a seed that may be known must never go to another roll."""
    if not PLEDGE.exists():
        PLEDGE.write_text(json.dumps(dice.pledge(roll, seed=my_seed(), room=ROOM, **DUEL)))
    saved: Pledge = json.loads(PLEDGE.read_text())
    return saved


def outcome(roll: Roll) -> str:
    if roll["results"] is None:
        return "A seed is still missing."
    return "Red wins." if roll["results"][0]["total"] == 1 else "Blue wins."


match sys.argv[1:]:
    case ["commit"]:
        print(commit_to(my_seed()))
    case ["open", token, their_commit]:
        commits = [their_commit, commit_to(my_seed())]
        opened = dice.with_token(token).open(ROOM, client_commits=commits, idempotency_key=commits[1], **DUEL)
        print(dice.send_seed(pledge(opened))["id"])
    case ["answer", roll_id]:
        print(outcome(dice.send_seed(pledge(roll_id))))
    case ["result"] if PLEDGE.exists():
        print(outcome(dice.result(json.loads(PLEDGE.read_text()))))
    case _:
        sys.exit(__doc__)
