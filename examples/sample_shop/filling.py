"""Loads the catalogue, two nights of a model's export and the shop, and then plays the visits."""

import random
import subprocess
from dataclasses import astuple, fields
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis

from .products import Product, affinity, make_products
from .visits import play_feed, play_visits


def product_file(products: list[Product], pictures: str) -> list[str]:
    header = [field.name for field in fields(Product)] + ["image"]
    rows = [[*astuple(each), f"{pictures}/{each.colour}-{each.kind}.svg"] for each in products]
    return [",".join(map(str, row)) for row in [header, *rows]]


def model_export(products: list[Product], rng: random.Random) -> list[str]:
    """A model that has found the affinities, but for some noise. It knows the newest items least."""
    lines = ["item,neighbour,score"]
    for seen in products[:-3]:
        scored = [(affinity(seen, other) * rng.uniform(0.4, 1), other.id) for other in products]
        best = sorted(scored, reverse=True)[: rng.randint(8, 20)]
        lines += [f"{seen.id},{id},{score:.3f}" for score, id in best]
    return lines


def fill(reco: str | Path, port: int, pictures: str) -> None:
    rng = random.Random(1)
    products = make_products(rng)
    files = {
        "products.csv": product_file(products, pictures),
        "monday.csv": model_export(products, rng),
        # One bad line gives the overview something to report.
        "tuesday.csv": [*model_export(products, rng), "101,102,high"],
    }
    commands = [
        ["catalog", "products.csv", "--catalog", "products"],
        ["load", "monday.csv", "--index", "similar", "--version", "monday"],
        ["load", "tuesday.csv", "--index", "similar", "--version", "tuesday"],
        ["shop", "set", str(Path(__file__).with_name("shop.toml")), "--shop", "shop"],
        ["block", "163"],
    ]
    client = [str(Path(reco).resolve()), "--redis-port", str(port)]
    with TemporaryDirectory() as directory:
        for name, lines in files.items():
            Path(directory, name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        for command in commands:
            done = subprocess.run(
                client + command, cwd=directory, capture_output=True, text=True, check=False
            )
            if done.returncode != 0:
                raise RuntimeError(f"reco {command[0]} has failed: {done.stderr}")
    with Redis("127.0.0.1", port, decode_responses=True) as redis:
        play_visits(redis, products, rng)
        play_feed(redis, products, rng)
