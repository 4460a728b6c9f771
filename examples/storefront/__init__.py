"""A small marketplace on Reco. Start it with `make storefront`.

pages    the routes that show something
actions  the routes that change something
guards   who is asking, what is refused, and the pages for errors
budget   the most that a shopper wants to pay
shop     TRACK and PAGE, for the shop that shop.toml defines
social   follows, mutes, favourites and the rank among friends
newsfeed groups activities into stories, and counts the unread ones
stories  turns those into words, through a shared cache and a per-viewer one
cache    the batch cache behind both
catalog  names, prices and stock: the part that your own database replaces
keys     the names of the Redis keys
reco     calls Reco's commands
seed     loads the fictional data in sample/
"""

import os
import secrets

from flask import Flask
from redis import Redis

from .actions import actions
from .budget import budget
from .guards import guards
from .pages import pages
from .seed import seed


def create_app() -> Flask:
    redis = Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)
    app = Flask(__name__)
    # A restart signs everyone out. A real site keeps its secret in its configuration.
    app.config.update(SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_SAMESITE="Lax")
    app.extensions["redis"] = redis
    for blueprint in (guards, budget, pages, actions):
        app.register_blueprint(blueprint)
    app.cli.command("seed")(lambda: seed(redis))
    return app
