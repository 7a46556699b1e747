"""Hints that suggest the next key in a demo campaign."""

DEMO_HINTS = {
    "": "Press |a| to attack, then |enter| to roll. Nothing in the demo is kept.",
    "attack": "|n| passes the turn, |m| moves on the map, and |u| undoes anything.",
    "next": "|A| plays a foe's turn, |f| forecasts the fight, and |c| builds a hero.",
    "create": "|n| leads through the steps. |→| buys and |←| refunds; |?| lists every key.",
}
"""By command name, or "" for start-up. Each hint is shown once, after that command."""
