import { setTimeout as sleep } from "node:timers/promises";

import { DynamoDB } from "@aws-sdk/client-dynamodb";

const db = new DynamoDB({});

async function get(name) {
  const Key = { id: { S: name } };
  return Number((await db.getItem({ TableName: "things", Key, ConsistentRead: true })).Item.v.N);
}

function put(name, value) {
  return db.putItem({ TableName: "things", Item: { id: { S: name }, v: { N: `${value}` } } });
}

async function increment() {
  await put("n", (await get("n")) + 1);
}

if (process.argv[2] === "timer") {
  await Promise.all([sleep(700).then(increment), increment()]);
} else if (process.argv[2] === "lease") {
  while ((await get("ends")) > Date.now() / 1000) await sleep(60_000);
  await put("taken", Math.floor(Date.now() / 1000));
} else if (process.argv[2] === "timed") {
  const start = performance.now();
  await get("n");
  await put("n", Math.floor((performance.now() - start) / 1000));
  await put("taken", Math.floor(Date.now() / 1000));
} else {
  await put("n", 1).catch(() => {});
}
