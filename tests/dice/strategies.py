"""Hypothesis strategies for dice notation."""

from hypothesis import assume
from hypothesis import strategies as st

from terning.dice import NotationError, parse

COMPARATORS = st.sampled_from([">=", "<=", ">", "<", "=", "<>"])

# Pieces of notation, of other rollers' notation, and of what people paste around it.
_PRINTABLE_TOKENS = """
    d6 1d20 2d4 4dF 3T6 d% d66 0 1 2 3 6 10 1000 1000000 d k к f x + - * / // ( ) { } , [ ] [[ ]] # . ;
    r ro rr ! !! !p !o kh kl dh dl -L -H min max >= <= > < = <> e cs cf df s u ds t mi xo
    floor( ceil( round( abs( min( max( /r roll [fire] adv attack 🎲 0d6 2d1 d0 (1+2) [[3]] .5 &{tracker}
    /gmr count( x3 k1 t8 d1 højeste @str gte( ternary( type=cold
    alike( alike(5d6) d{ .. 3d{0,0,1} d{0..9} d{-2,5,-1000000} d{-9999..0} (1d4)d (1d3-1)d6 )d6 =-1 …
"""
TOKENS = [
    *_PRINTABLE_TOKENS.split(),
    *[" ", " ", " ", "\u00a0", "\ufeff", "−", "×", "≥", "２", "²", "ö", "\0", "\ud800", "\n", "—"],
]


def near_notation():
    """Text that is mostly wrong, but wrong in the ways that get far into the parser."""
    tails = st.lists(st.sampled_from(TOKENS), max_size=8).map("".join)
    return st.builds(
        str.__add__,
        st.sampled_from(["", "4d6", "1d20", "(2dF", "{d4,3d6", "{3d6+1}", "2d{0,", "(d4)d6"]),
        tails,
    )


def _accepted(text):
    try:
        return parse(text, strict=False)
    except NotationError:
        return None


@st.composite
def _selections(draw, pool):
    low = draw(st.integers(0, pool - 1))
    high = draw(st.integers(0, pool - 1 - low))
    return draw(st.sampled_from([f"kh{low + 1}", f"kl{low + 1}", f"dl{low}", f"dh{low}", f"dl{low}dh{high}"]))


@st.composite
def dice_terms(draw, max_count=4, max_sides=8, explode=True):
    """The text of one dice term that parses, with any mix of modifiers."""
    count, fate = draw(st.integers(1, max_count)), draw(st.integers(0, 5)) == 5
    sides = 1 if fate else draw(st.integers(2, max_sides))
    face = st.integers(0 if fate else 1, sides)
    trigger = st.just("") | face.map(str) | st.builds("{}{}".format, COMPARATORS, face | st.just(-1))
    reroll = st.builds("{}{}".format, st.sampled_from(["ro", "rr", "r"]), trigger)
    explosion = st.builds("{}{}".format, st.sampled_from(["!", "!!", "!p", "!!p", "!o"]), trigger)
    failure = st.just("") | trigger.map("f{}".format)
    double = st.just("") | trigger.map("ds{}".format)
    modifiers = [
        reroll,
        *([explosion] if explode else []),
        st.integers(0, sides + 1).map("min{}".format),
        st.integers(0, sides + 2).map("max{}".format),
        _selections(count),
        st.builds(" {}{}{}{}".format, COMPARATORS, st.integers(-1, sides + 2), double, failure),
        reroll,
    ]
    values = st.lists(st.integers(-2, sides), min_size=2, max_size=4).map(
        lambda each: ",".join(map(str, each))
    )
    own = (values | st.integers(-3, sides - 1).map(f"{{}}..{sides}".format)).map("{{{}}}".format)
    rolled = st.sampled_from([f"(1d{count + 1}-1)", f"(1d2+{count - 1})", "(2d3>=3)", "((1d2)d{0,1})"])
    how_many = draw(rolled) if draw(st.integers(0, 4)) == 4 else count
    text = f"{how_many}d{'F' if fate else draw(own) if draw(st.integers(0, 3)) == 3 else sides}"
    if draw(st.integers(0, 9)) == 9 and _accepted(text + "u"):
        return text + "u"
    for modifier in modifiers:
        # Leaving out a modifier that is refused here wastes far fewer examples than starting again.
        if draw(st.integers(0, 2)) == 2 and _accepted(longer := text + draw(modifier)):
            text = longer
    if draw(st.integers(0, 3)) == 3 and _accepted(f"alike({text})"):
        return f"alike({text})"
    return text


@st.composite
def _expressions(draw, terms, depth):
    def operand():
        if draw(st.integers(0, 3)) == 3:
            return str(draw(st.integers(0, 9)))
        text = draw(_expressions(terms, depth - 1))
        return text if draw(st.booleans()) and not set(text) & set("<=>") else f"({text})"

    shapes = ["@", "@+@", "@-@", "@-@+@", "-@", "@*@", "@/@", "@*@/@", "abs(@)", "min(@,@)", "max(@,@,@)"]
    shapes += ["floor(@/@)", "ceil(@/@)", "round(@/@)", "{@,@}", "{@,@,@}", "check", "counts"]
    shape = draw(st.sampled_from(shapes)) if depth else "@"
    if shape == "@":
        return draw(terms)
    if shape == "check":
        text = f"({operand()}){draw(COMPARATORS)}{draw(st.integers(-3, 12))}"
    elif shape == "counts":
        text = f"{draw(terms)} >=2{draw(st.sampled_from('+-'))}{draw(terms)} <=1"
    else:
        text = "".join(operand() if character == "@" else character for character in shape)
        if shape.startswith("{") and draw(st.integers(0, 3)):
            text += draw(_selections(shape.count("@")))
    return text if _accepted(text) else draw(terms)


@st.composite
def notations(draw, max_count=4, max_sides=8, depth=2, explode=True):
    """A parsed `Notation` that may use every part of the grammar."""
    notation = _accepted(draw(_expressions(dice_terms(max_count, max_sides, explode), depth)))
    assume(notation)
    return notation
