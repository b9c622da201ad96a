"""One Yatzy turn that nobody can rig. Usage: python yatzy.py SERVER_URL PUBLIC_KEY"""

import sys
from statistics import mode

from terning.client import RollRequest, Terning, commit_to, new_seed

server, key = sys.argv[1:]
red = Terning(server, key=key)  # Red has no token, and so throws only what the site opens.
room = red.create_room(name="Yatzy")
site = red.with_token(room["owner_token"])
turn: RollRequest = {"notation": "5d6", "player": "Red", "ref": "red-turn-1", "max_throws": 3}

seed = new_seed()  # Red's, for one throw. The site gets only its commit.
opened = site.open(room["id"], client_commits=[commit_to(seed)], **turn)
roll = red.finish(red.pledge(opened, seed=seed, room=room["id"], **turn))
while True:
    dice = roll["results"][0]["dice"]
    print(f"Throw {roll['throw']}:", *dice)
    hold = [position for position, face in enumerate(dice) if face == mode(dice)]
    if len(hold) == 5 or roll["throw"] == 3:
        break
    seed = new_seed()
    opened = site.open_reroll(roll, hold=hold, client_commits=[commit_to(seed)])
    roll = red.finish(red.pledge(opened, seed=seed, room=room["id"], parent=roll, hold=hold))

print(f"Anyone can check it: terning verify {room['url']} --key {key}")
