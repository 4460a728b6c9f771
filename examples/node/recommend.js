// node-redis: node recommend.js redis://127.0.0.1:6379

import { createClient } from "redis";

/**
 * @typedef {{ status: string, index: string, rows: number }} Report
 * @typedef {[key: string, seed: string | null, score: number]} Reason
 * @typedef {{ id: string, score: number, from: Reason[] }} Pick
 */

const url = process.argv[2];
if (!url) throw new Error("usage: node recommend.js redis://host:port");
const redis = await createClient({ url, RESP: 3 }).connect();

// All callers share a client's one connection, and a load holds it until it has finished.
const loader = await redis.duplicate().connect();
/** @type {Report} */
const report = await loader.sendCommand(["RECO.LOAD", "related", "i2i_swing_20260101.txt"]);
await loader.close();
console.log(`${report.status} ${report.rows} rows into ${report.index}`);

// Arguments must be strings, numbers included.
const row = ["OF", "101"];
/** @type {[id: string, score: number][]} */
const top = await redis.sendCommand(["RECO.TOPN", report.index, "2", ...row, "WITHSCORES"]);
/** @type {number | null} */
const rank = await redis.sendCommand(["RECO.RANK", report.index, "999", ...row]);
console.log("top 2:", top.map(([id, score]) => `${id} (${score})`).join(", "));
console.log("rank of 999:", rank);

const viewed = ["101", "103"];
const source = [report.index, "SEEDS", String(viewed.length), ...viewed, "DECAY", "0.75"];
/** @type {Pick[]} */
const picks = await redis.sendCommand(["RECO.RECOMMEND", ...source, "COUNT", "2", "EXPLAIN"]);
for (const { id, score, from } of picks) {
  const seeds = from.map(([, seed]) => seed).join(" and ");
  console.log(`${id} scores ${score.toFixed(2)} because of ${seeds}`);
}

await redis.close();
