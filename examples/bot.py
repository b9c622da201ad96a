# A chat bot's core, which answers each line read. Usage: python bot.py SERVER_URL PUBLIC_KEY en|da|nb
import re
import sys

from terning.client import ApiError, NotationError, Terning, escape, line

server, key, language = sys.argv[1:]
chat = Terning(server, key=key, language=language)  # With no token, it sees only what all may see.
room = chat.create_room(name="Chat")
bot = chat.with_token(room["owner_token"])  # The game master needs this token to see secret rolls.


def reply(player: str, texts: list[str], hidden: bool = False) -> str:
    try:
        rolls = bot.batch(room["id"], [{"notation": t, "player": player, "hidden": hidden} for t in texts])
    except (NotationError, ApiError) as error:
        match error:
            case NotationError(code="secret_command"):
                return reply(player, texts, hidden=True)
            case NotationError(params={"rolls": list(parts)}) if parts and len(texts) == 1:
                return reply(player, parts, hidden)
        choices = [f"«{'; '.join([each.notation] * (each.rounds or 1))}»?" for each in error.readings]
        return escape(" ".join([str(error), *choices])[:900], "markdown")
    text = "\n".join(line(chat.get_roll(roll["id"]), "markdown", language=language) for roll in rolls)
    return text if len(text) <= 2000 else (rolls[0] if len(rolls) == 1 else room)["url"]  # A chat's limit.


for typed in sys.stdin:  # A ; begins another roll only if dice follow, so a label may hold one.
    print(reply("Anna", re.split(r"(?i);+(?=[^;#\]]*\b\d*[dt][\d%f])", typed.strip("; \n"))), flush=True)
