"""Writes the guide's files of events. The shop and its visitors are made up."""

import random
from datetime import datetime, timedelta
from pathlib import Path

SHELVES = 8
ITEMS_ON_A_SHELF = 30
# For each product of products.csv, the items that suit it, the likeliest twice.
SUITS = {
    101: [201, 201, 102, 401],
    102: [101, 101, 202],
    103: [301, 301, 202],
    201: [202, 202, 402, 101],
    202: [201, 201, 402],
    301: [103, 103, 302],
    302: [101, 101, 301],
    401: [202, 202, 302],
    402: [201, 201, 202],
}
STEPS = [["view"], ["view", "basket"], ["view", "basket", "purchase"]]
SAMPLES = Path(__file__).resolve().parent.parent / "samples"


def visit(rng: random.Random) -> list[int]:
    """Visitors mostly move between neighbours on one shelf. Item 305 is the fifth on shelf 3."""
    items: list[int] = []
    shelf = place = 0
    for _ in range(rng.randint(1, 8)):
        if not items or rng.random() < 0.2:
            shelf, place = (
                rng.randint(1, SHELVES),
                int(rng.random() ** 2 * ITEMS_ON_A_SHELF),
            )
        else:
            place = (place + round(rng.gauss(0, 4))) % ITEMS_ON_A_SHELF
        items.append(100 * shelf + place + 1)
    return items


def write(
    name: str, start: datetime, days: int, sessions: range, rng: random.Random
) -> None:
    events: list[tuple[datetime, int, int]] = []
    for session in sessions:
        time = start + timedelta(seconds=rng.randrange(days * 86_400 - 3600))
        for item in visit(rng):
            time += timedelta(seconds=rng.randint(10, 240))
            events.append((time, session, item))
    lines = [f"{session},{item},{time}\n" for time, session, item in sorted(events)]
    (SAMPLES / name).write_text("session,item,time\n" + "".join(lines))


def tea_shop_events(rng: random.Random) -> list[tuple[datetime, int, int, str]]:
    """Visitors mostly go on to an item that suits the last, and buy some of what they view."""
    events: list[tuple[datetime, int, int, str]] = []
    for visitor in range(1, 201):
        time = datetime(2026, 1, 1) + timedelta(seconds=rng.randrange(30 * 86_400))
        item = rng.choice([101, 101, 102, 103, *SUITS])
        for _ in range(rng.randint(1, 4)):
            for kind in rng.choices(STEPS, weights=[7, 1, 2])[0]:
                time += timedelta(seconds=rng.randint(10, 240))
                events.append((time, visitor, item, kind))
            item = rng.choice(SUITS[item] if rng.random() < 0.9 else list(SUITS))
    return sorted(events)


if __name__ == "__main__":
    generator = random.Random(1)
    write("views_january.csv", datetime(2026, 1, 1), 31, range(1, 601), generator)
    write("views_february.csv", datetime(2026, 2, 1), 7, range(601, 751), generator)
    rows = [
        f"{visitor},{item},{kind},{time}\n"
        for time, visitor, item, kind in tea_shop_events(generator)
    ]
    (SAMPLES / "events.csv").write_text("visitor,item,event,time\n" + "".join(rows))
