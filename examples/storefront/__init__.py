"""A small marketplace on Reco. Start it with `make storefront`.

pages    the routes
shop     recommendations, boards, and what a shopper can do
stories  turns a newsfeed into words, through a shared cache and a per-viewer one
cache    the batch cache behind both
catalog  names and prices: the part that your own database replaces
reco     calls Reco's commands
seed     loads the fictional data in sample/
"""

import os
import secrets

from flask import Flask
from redis import Redis

from .pages import pages
from .seed import seed


def create_app() -> Flask:
    redis = Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)
    app = Flask(__name__)
    # A restart signs everyone out. A real site keeps its secret in its configuration.
    app.config.update(SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_SAMESITE="Lax")
    app.extensions["redis"] = redis
    app.register_blueprint(pages)
    app.cli.command("seed")(lambda: seed(redis))
    return app
