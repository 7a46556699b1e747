"""A game's demo on an empty map, with chosen characters on chosen tiles."""

from support.play import CampaignDriver


def create_map_fight(game, positions, *lines, options="grid=square scale=1"):
    """`positions` maps names to "X,Y". Everyone else stands in the bottom corners of the 70 by 20 map."""
    play = CampaignDriver(game, f"map new 70 20 {options}", "place party 1,20", "place foes 70,20", demo=True)
    play.run(*(f"place {name} {tile}" for name, tile in positions.items()), *lines)
    return play


def get_position(play, name):
    token = play.view.map.tokens.get(play.get_character(name).id)
    return token and token.tile


def get_field(pending, key):
    return next(field for field in pending.prompt.fields if field.key.endswith(f".{key}"))


def create_large_map_fight(game):
    """50 tokens on a 100 by 100 forest. The active character, at 50,50, has a Firebomb that catches 4 at 54,50."""
    play = CampaignDriver(game, "map new 100 100 forest scale=1 seed=1", "terrain clear 46,48 57,52", demo=True)
    name, grade = play.turn, next(iter(play.campaign.builder.get_npc_grades()))
    play.run(f'add Extra x{50 - len(play.view.map.tokens)} grade="{grade}" init=-9')
    other_names = [other for other in play.order if other != name]
    tiles = [f"{x},{y}" for y in (43, 45, 54, 56, 58) for x in range(41, 60, 2)]
    tiles[-5:-1] = ["54,50", "55,50", "54,51", "54,49"]
    play.run(*(f'place "{other}" {tile}' for other, tile in zip(other_names, tiles, strict=False)))
    play.run(f'place "{name}" 50,50', 'rule add consumables Firebomb steps="range 10 m, area 2 m, damage 1d4"')
    play.run(f'give "{name}" Firebomb x9')
    return play
