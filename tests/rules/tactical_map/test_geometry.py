"""The geometry against brute force on Cartesian coordinates."""

import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tableside.rules.tactical_map.areas import Area, AreaTiles, parse_area, parse_distance
from tableside.rules.tactical_map.grid import GRIDS
from tableside.rules.tactical_map.layouts import LAYOUTS, generate_rows
from tableside.rules.tactical_map.model import BattleMap
from tableside.rules.tactical_map.pathfinding import Mover, find_path, iterate_free_tiles
from tableside.rules.tactical_map.terrain import Terrain

SIZE = 7
TILES = list(product(range(1, SIZE + 1), repeat=2))
ENTRY_COSTS = {".": 1, "%": 1, "/": 1, "~": 2, "+": 2}

parametrize_grids = pytest.mark.parametrize("grid", GRIDS)
tiles = st.sampled_from(TILES)
row_lists = st.lists(st.text(".....##~+", min_size=SIZE, max_size=SIZE), min_size=SIZE, max_size=SIZE).map(tuple)
quick = settings(max_examples=40, derandomize=True, deadline=None)


def get_center(grid, tile):
    x, y = tile
    return (x + 0.5 * (y % 2 == 0), y * math.sqrt(3) / 2) if grid == "hex" else (x, y)


def are_adjacent(grid, first, second):
    return 0 < math.dist(get_center(grid, first), get_center(grid, second)) < 1.5


def compute_costs(grid, rows, start, blocked=()):
    """Bellman-Ford."""

    def get_symbol(x, y):
        return rows[y - 1][x - 1]

    steps = [
        (a, b, ENTRY_COSTS[get_symbol(*b)])
        for a, b in product(TILES, repeat=2)
        if are_adjacent(grid, a, b) and get_symbol(*b) != "#" and b not in blocked
        if grid == "hex" or a[0] == b[0] or a[1] == b[1] or {get_symbol(a[0], b[1]), get_symbol(b[0], a[1])} - {*"#+"}
    ]
    costs, is_changed = {start: 0}, True
    while is_changed:
        is_changed = False
        for a, b, cost in steps:
            if a in costs and costs[a] + cost < costs.get(b, math.inf):
                costs[b], is_changed = costs[a] + cost, True
    return costs


def list_crossed_tiles(grid, start, end, side):
    """Clip the segment, shifted a little to `side`, to the Voronoi cell of each tile, in exact fractions."""
    weight = Fraction(3, 4) if grid == "hex" else 1

    def get_point(tile):
        return tile[0] + Fraction(grid == "hex" and tile[1] % 2 == 0, 2), Fraction(tile[1])

    (x, y), (end_x, end_y) = get_point(start), get_point(end)
    dx, dy = end_x - x, end_y - y
    x, y, crossed = x - side * dy / 10**6, y + side * dx / 10**6, set()
    for tile in product(range(min(start[0], end[0]) - 1, max(start[0], end[0]) + 2), range(1, SIZE + 1)):
        (tile_x, tile_y), low, high = get_point(tile), 0, 1
        for other in product(range(tile[0] - 1, tile[0] + 2), range(tile[1] - 1, tile[1] + 2)):
            other_x, other_y = get_point(other)
            normal_x, normal_y = other_x - tile_x, (other_y - tile_y) * weight
            slack = normal_x * ((other_x + tile_x) / 2 - x) + normal_y * ((other_y + tile_y) / 2 - y)
            if rate := normal_x * dx + normal_y * dy:
                low, high = (low, min(high, slack / rate)) if rate > 0 else (max(low, slack / rate), high)
            elif slack < 0:
                high = -1
        if low < high:
            crossed.add(tile)
    return crossed - {start, end}


def build_terrain(grid, rows):
    return Terrain(BattleMap(rows, grid), False)


@parametrize_grids
@pytest.mark.parametrize("start", [(1, 1), (4, 4), (7, 2), (3, 7)])
def test_distance_on_open_ground_equals_step_count(grid, start):
    expected = compute_costs(grid, ("." * SIZE,) * SIZE, start)
    assert {tile: GRIDS[grid].measure_distance(start, tile) for tile in TILES} == expected


@parametrize_grids
@quick
@given(row_lists, tiles, st.frozensets(tiles, max_size=4))
def test_paths_and_reachable_tiles_match_brute_force(grid, rows, start, blocked):
    blocked -= {start}
    mover = Mover(build_terrain(grid, rows), start, 1, blocked, blocked)
    expected = compute_costs(grid, rows, start, blocked)
    assert dict(iterate_free_tiles(mover, 4)) == {tile: cost for tile, cost in expected.items() if cost <= 4}
    for goal in TILES[::4]:
        path = find_path(mover, goal)
        assert (path.cost if path.is_complete else None) == expected.get(goal)
        assert all(are_adjacent(grid, *pair) for pair in zip((start, *path.tiles), path.tiles, strict=False))
        approach = find_path(mover, goal, 2)
        in_range = [
            cost
            for tile, cost in expected.items()
            if GRIDS[grid].measure_distance(tile, goal) <= 2 and mover.terrain.has_sight(tile, goal)
        ]
        assert (approach.cost if approach.is_complete else None) == min(in_range, default=None)


@parametrize_grids
@quick
@given(row_lists, tiles, tiles)
def test_sight_matches_exact_clipping(grid, rows, start, end):
    terrain = build_terrain(grid, rows)
    lines = [list_crossed_tiles(grid, start, end, side) for side in (1, -1)] if start != end else [set()]
    assert terrain.has_sight(start, end) == any(not any(map(terrain.is_opaque, line)) for line in lines)


@parametrize_grids
@settings(max_examples=8, derandomize=True, deadline=None)
@given(row_lists)
def test_sight_is_symmetric(grid, rows):
    has_sight = build_terrain(grid, rows).has_sight
    assert all(has_sight(first, second) == has_sight(second, first) for first, second in product(TILES, repeat=2))


@pytest.mark.parametrize(("middle_row", "expected"), [("#..", True), (".#.", True), ("##.", False)])
def test_sight_along_hex_edge_is_blocked_only_by_walls_on_both_sides(middle_row, expected):
    assert build_terrain("hex", ("...", middle_row, "...")).has_sight((2, 1), (2, 3)) == expected


def list_area_tiles(grid, shape, length, aim, width=0):
    area = AreaTiles(build_terrain(grid, ("." * 21,) * 21), shape, length, (11, 11), aim, width)
    return [tile for tile in product(range(1, 22), repeat=2) if tile in area]


@pytest.mark.parametrize("radius", range(5))
def test_radius_covers_known_tile_count(radius):
    assert len(list_area_tiles("hex", "radius", radius, (10, 10))) == 3 * radius * (radius + 1) + 1
    assert len(list_area_tiles("square", "radius", radius, (10, 10))) == (2 * radius + 1) ** 2


@parametrize_grids
@pytest.mark.parametrize("aim", [(15, 11), (12, 14), (9, 10), (11, 7)])
def test_line_and_cone_follow_their_aim(grid, aim):
    line, (x, y) = list_area_tiles(grid, "line", 6, aim), get_center(grid, (11, 11))
    assert aim in line
    assert sorted(GRIDS[grid].measure_distance((11, 11), tile) for tile in line) == [1, 2, 3, 4, 5, 6]

    def get_angle(tile):
        return math.atan2(get_center(grid, tile)[1] - y, get_center(grid, tile)[0] - x)

    half_angle = math.radians(30 if grid == "hex" else 45) + 1e-9
    assert list_area_tiles(grid, "cone", 6, aim) == [
        tile
        for tile in list_area_tiles(grid, "around", 6, aim)
        if tile != (11, 11) and abs(math.remainder(get_angle(tile) - get_angle(aim), math.tau)) <= half_angle
    ]


def test_wide_line_is_a_rectangle():
    assert list_area_tiles("square", "line", 4, (15, 11), 3) == list(product(range(12, 16), range(10, 13)))


def test_area_stops_at_wall():
    area = AreaTiles(build_terrain("square", ("..#..",) * 3), "radius", 3, (1, 1), (2, 2))
    assert [x for x in range(1, 6) if (x, 2) in area] == [1, 2]


@pytest.mark.parametrize(("grid", "counts"), [("hex", [1, 3, 7, 12, 19]), ("square", [1, 4, 9, 16, 25])])
def test_footprint_has_known_tile_count(grid, counts):
    assert [len(GRIDS[grid].get_footprint((6, 6), size)) for size in range(1, 6)] == counts


def test_large_token_does_not_fit_through_narrow_gap():
    terrain = build_terrain("square", ("..#..", ".....", "..#.."))
    assert [find_path(Mover(terrain, (1, 1), size), (4, 1)).is_complete for size in (1, 2)] == [True, False]


@parametrize_grids
@pytest.mark.parametrize("layout", LAYOUTS)
def test_generated_layout_is_connected(grid, layout):
    for seed, (width, height) in enumerate([(1, 1), (2, 9), (3, 3), (20, 12), (31, 17), (24, 24)]):
        rows = generate_rows(layout, width, height, seed)
        floor = {(x, y) for y, row in enumerate(rows, 1) for x, symbol in enumerate(row, 1) if symbol != "#"}
        assert dict(iterate_free_tiles(Mover(build_terrain(grid, rows), min(floor)))).keys() == floor


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5 m", Area("radius", 5)),
        ("5", Area("radius", 5)),
        ("2.5m around", Area("around", 2.5)),
        ("10 yards cone", Area("cone", 9.144)),
        ("100-foot line", Area("line", 30.48)),
        ("1,000 m", Area("radius", 1000)),
        ("2 km", Area("radius", 2000)),
        ("10 x 100 yards", Area("line", 91.44, 9.144)),
    ],
)
def test_parse_area_converts_to_metres(text, expected):
    area = parse_area(text, "m")
    assert (area.shape, area[1:]) == (expected.shape, pytest.approx(expected[1:]))


def test_parse_distance_converts_to_yards():
    assert parse_distance("30 feet", "yard") == pytest.approx(10)


@pytest.mark.parametrize(("attacker", "is_covered"), [((1, 1), True), ((2, 1), False)])
def test_cover_tile_counts_unless_attacker_is_adjacent(attacker, is_covered):
    assert Terrain(BattleMap(("..%",), "square"), False).has_cover(attacker, (3, 1)) == is_covered
