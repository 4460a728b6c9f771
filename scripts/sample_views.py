"""Writes the guide's two files of events. The shop and its visitors are made up."""

import random
from datetime import datetime, timedelta
from pathlib import Path

SHELVES = 8
ITEMS_ON_A_SHELF = 30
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


if __name__ == "__main__":
    generator = random.Random(1)
    write("views_january.csv", datetime(2026, 1, 1), 31, range(1, 601), generator)
    write("views_february.csv", datetime(2026, 2, 1), 7, range(601, 751), generator)
