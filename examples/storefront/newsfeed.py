"""One shopper's newsfeed: which activities make a story, and which stories are unread."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from redis import Redis

from . import keys
from .reco import read

HOUR_MS = 3_600_000
LENGTH = 500  # the most activities that Reco puts in a newsfeed


class Story(NamedTuple):
    id: str
    verb: str
    time: int
    subjects: dict[str, int]  # who acted and how often, newest first
    objects: dict[str, int]
    news: dict[str, int]  # the activities of others than the viewer, with their times

    @property
    def cursor(self) -> str:
        """Sorts as the feed does, so a new story does not shift the older pages."""
        return f"{self.time}-{self.id}"

    @property
    def cards(self) -> dict[str, int]:
        return self.objects | self.subjects if len(self.subjects) > 1 else self.objects


class Newsfeed:
    def __init__(self, redis: Redis, viewer: str) -> None:
        self.redis, self.viewer = redis, viewer

    def activities(self, *filters: str) -> list[tuple[int, str, str, str]]:
        options = ("GROUP", "NONE", "COUNT", LENGTH)
        page = read(self.redis, "FEED.GET", keys.NETWORK, self.viewer, *options, *filters)
        return [
            (activity["time"], activity["subject"], story["verb"], activity["object"])
            for story in page["stories"]
            for activity in story["activities"]
        ]

    @cached_property
    def stories(self) -> list[Story]:
        """Reco groups a feed by subject or by object. This one needs both, so it groups here."""
        # The private activities are the viewer's own orders and sales, which no mute may hide.
        found = self.activities("ONLY", "private")
        found += self.activities("HIDE", "private", "NOTIN", keys.muted(self.viewer))
        crowds = Counter((verb, object) for _, verb, object in {row[1:] for row in found})
        stories: dict[str, Story] = {}
        for time, subject, verb, object in sorted(found, reverse=True):
            topic = object if crowds[verb, object] > 1 else f"{subject}-{time // HOUR_MS}"
            id = f"{verb}-{topic}"
            story = stories.setdefault(id, Story(id, verb, time, Counter(), Counter(), {}))
            story.subjects[subject] += 1
            story.objects[object] += 1
            if subject != self.viewer:
                story.news[f"{time} {subject} {verb} {object}"] = time
        return sorted(stories.values(), key=lambda story: story.cursor, reverse=True)

    def unread(self) -> int:
        already_read = set(self.redis.zrange(keys.already_read(self.viewer), 0, -1))
        return sum(not already_read.issuperset(story.news) for story in self.stories)

    def mark_read(self, stories: list[Story]) -> None:
        if news := {name: time for story in stories for name, time in story.news.items()}:
            key = keys.already_read(self.viewer)
            self.redis.zadd(key, news)
            # Only as many are kept as the two reads of the feed can give.
            self.redis.zremrangebyrank(key, 0, -2 * LENGTH - 1)
