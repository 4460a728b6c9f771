// A feed with an unread badge and muting: node feed.js redis://127.0.0.1:6379

import { createClient } from "redis";

/**
 * @typedef {{ subject: string, object: string }} Activity
 * @typedef {{ verb: string, activities: Activity[] }} Story
 */

const url = process.argv[2];
if (!url) throw new Error("usage: node feed.js redis://host:port");
const redis = await createClient({ url, RESP: 3 }).connect();

const network = "example:network";
const muted = "example:muted:otter";
// The page and the badge take the same filter, so that they agree.
const newsfeed = [network, "otter", "NOTIN", muted];

/** @param {string} mark */
async function unread(mark) {
  /** @type {[activities: number, stories: number]} */
  const [activities] = await redis.sendCommand(["RECO.FEED.COUNT", ...newsfeed, "AFTER", mark]);
  return activities;
}

await redis.sendCommand(["RECO.FEED.FOLLOW", network, "otter", "wren"]);
await redis.sendCommand(["RECO.FEED.FOLLOW", network, "otter", "fox"]);
await redis.sendCommand(["RECO.FEED.POST", network, "wren", "liked", "teapot"]);

/** @type {[cursor: string, stories: Story[], mark: string]} */
const [, stories, mark] = await redis.sendCommand(["RECO.FEED.GET", ...newsfeed, "WITHMARK"]);
for (const { verb, activities } of stories) {
  for (const { subject, object } of activities) console.log(subject, verb, object);
}

await redis.sendCommand(["RECO.FEED.POST", network, "wren", "liked", "mug"]);
await redis.sendCommand(["RECO.FEED.POST", network, "fox", "liked", "kettle"]);
console.log("unread:", await unread(mark));
await redis.sAdd(muted, "fox");
console.log("unread with fox muted:", await unread(mark));

/** @type {{ followers: number, following: number }} */
const stats = await redis.sendCommand(["RECO.FEED.STATS", network, "otter"]);
console.log(`otter follows ${stats.following} and has ${stats.followers} followers`);

await redis.del([network, muted]);
await redis.close();
