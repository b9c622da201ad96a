"""A chat bot's core, which answers each line read. Usage: python bot.py SERVER_URL VERIFIER_KEY en|da"""

import sys

from terning.client import ApiError, NotationError, Terning, escape, line

server, key, language = sys.argv[1:]
chat = Terning(server, key=key, language=language)  # With no token, it sees only what all may see.
room = chat.create_room(name="Chat")
bot = chat.with_token(room["owner_token"])  # The game master needs this token to see secret rolls.


def reply(player: str, texts: list[str], hidden: bool = False) -> str:
    try:
        rolls = bot.batch(room["id"], [{"notation": t, "player": player, "hidden": hidden} for t in texts])
    except NotationError as error:
        if error.code == "secret_command":
            return reply(player, texts, hidden=True)
        if len(texts) == 1 and isinstance(parts := error.params.get("rolls"), list) and parts:
            return reply(player, parts, hidden)
        choices = [f"«{'; '.join([each.notation] * (each.rounds or 1))}»?" for each in error.readings]
        return escape(" ".join([error.detail, *choices])[:900], "markdown")
    except ApiError as error:
        return escape(str(error), "markdown")
    return "\n".join(line(chat.get_roll(roll["id"]), "markdown", language=language) for roll in rolls)


for typed in sys.stdin:
    print(reply("Anna", typed.strip("; \n").split(";")), flush=True)
