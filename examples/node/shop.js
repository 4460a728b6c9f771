// A shop's two calls, TRACK and PAGE: node shop.js redis://127.0.0.1:6379

import { createClient } from "redis";

const url = process.argv[2];
if (!url) throw new Error("usage: node shop.js redis://host:port");
const redis = await createClient({ url }).connect();

const shop = "example:shop";
// A shopper is the name of a key, which holds their history.
const otter = "example:shopper:otter";
const wren = "example:shopper:wren";
const recipe = "example:learned OF @item ELSE example:catalog OF @item ALIKE category COUNT 3";
const definition = {
  catalog: "example:catalog",
  events: ["view", "purchase"],
  learn: { "example:learned": { weights: { view: 1, purchase: 5 } } },
  rules: { filter: ".stock > 0", never: ["@purchase"] },
  pages: { product: { recipe } },
};

/**
 * @param {string} shopper
 * @param {string} event
 * @param {string[]} ids
 * @param {string[]} options
 */
function track(shopper, event, ids, ...options) {
  const count = String(ids.length);
  return redis.sendCommand(["RECO.TRACK", shop, shopper, event, count, ...ids, ...options]);
}

/**
 * @param {string} shopper
 * @param {string} item
 * @returns {Promise<string[]>}
 */
function productPage(shopper, item) {
  return redis.sendCommand(["RECO.PAGE", shop, "product", shopper, "ITEMS", "1", item]);
}

await redis.sendCommand(["RECO.CATALOG.LOAD", "example:catalog", "products.csv"]);
await redis.sendCommand(["RECO.SHOP.SET", shop, JSON.stringify(definition)]);
console.log("at first:", ...(await productPage(wren, "101")));

await track(otter, "view", ["101"]);
await track(otter, "purchase", ["201"]);
const suggestions = await productPage(wren, "101");
console.log("after otter's visit:", ...suggestions);

// With PAGE, "shown" counts impressions, and any other event is a click from that page.
await track(wren, "shown", suggestions, "PAGE", "product");
await track(wren, "view", ["201"], "PAGE", "product");
await track(wren, "purchase", ["201"]);
console.log("after wren buys 201:", ...(await productPage(wren, "101")));

await redis.del([shop, otter, wren, "example:catalog", "example:learned"]);
await redis.close();
