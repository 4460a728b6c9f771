"""Runs the examples of docs/exports.md, and compares each index with what its model gave."""

import json
import random
import re
import shlex
import subprocess

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from servers import ROOT

PAGE = (ROOT / "docs/exports.md").read_text()
CLIENT = ROOT / "target/debug/reco"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:Method expects CSR")


@pytest.fixture
def purchases():
    rng = random.Random(1)
    items = [*map(str, range(100, 160)), "85123A", "007", "BANK CHARGES", 'Mug, 12" tall']
    lines = [(order, item) for order in range(500, 800) for item in rng.sample(items, 6)]
    return pd.DataFrame(lines, columns=["order_id", "item_id"])


@pytest.fixture
def reco(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        client = f"{shlex.quote(str(CLIENT))} --redis-url {server.url}"
        command = line.replace("reco", client, 1)
        result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
        return result.stdout

    return run


def run_section(title, reco, **names):
    section = PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]
    for language, code in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language == "python":
            exec(code, names)  # noqa: S102 - the manual's own examples
        elif language == "sql":
            names["database"].sql(code)
        else:
            reco(code)
    return names


def ids_by_key(reco, index):
    rows = map(json.loads, reco(f"reco export {index}").splitlines())
    return {row["key"]: [str(item) for item, _ in row["entries"]] for row in rows}


def best_twenty(pairs):
    key, item, score = pairs.columns
    best = pairs.sort_values(score, ascending=False, kind="stable").groupby(key).head(20)
    return {str(key): list(items) for key, items in best.groupby(key)[item]}


def test_pandas(reco, purchases, server):
    frame = pd.DataFrame({"user_id": purchases.order_id % 30, "item_id": purchases.item_id})
    frame = frame.drop_duplicates()
    frame["score"] = np.random.default_rng(1).random(len(frame))
    run_section("pandas", reco, frame=frame)
    for index in ["pairs", "picked", "lists"]:
        assert ids_by_key(reco, index) == best_twenty(frame)
    assert json.loads(server.redis.get("pairs:7"))[0][1] == frame[frame.user_id == 7].score.max()


def test_implicit(reco, purchases):
    rows, user_ids = pd.factorize(purchases.order_id.to_numpy())
    columns, item_ids = pd.factorize(purchases.item_id.to_numpy())
    matrix = csr_matrix((np.ones(len(rows)), (rows, columns)))
    made = run_section("implicit", reco, matrix=matrix, user_ids=user_ids, item_ids=item_ids)
    als = zip(made["als"]["user"], made["als"]["items"])
    assert ids_by_key(reco, "als") == {str(user): list(items) for user, items in als}
    bm25 = made["bm25"][made["columns"].ravel() >= 0]
    assert ids_by_key(reco, "bm25") == best_twenty(bm25[bm25["item"] != bm25["similar"]])


def test_gensim(reco, purchases):
    sessions = purchases.groupby("order_id").item_id.agg(list).tolist()
    vectors = run_section("gensim", reco, sessions=sessions)["vectors"]
    similar = {key: vectors.most_similar(key, topn=20) for key in vectors.index_to_key}
    assert ids_by_key(reco, "w2v") == {
        key: [item for item, _ in row] for key, row in similar.items()
    }


def test_sql(reco, purchases):
    database = duckdb.connect()
    database.register("purchases", purchases)
    run_section("SQL", reco, database=database)
    written = pd.read_csv("together.csv", dtype={"item": str, "bought_with": str})
    assert ids_by_key(reco, "together") == best_twenty(written)


@pytest.mark.parametrize("compression", ["snappy", "gzip", "zstd", "lz4", "brotli", None])
def test_a_pandas_index_is_the_key_unless_it_numbers_the_rows(reco, compression):
    pairs = pd.DataFrame({"user": [1, 0, 0], "item": [7, 8, 9], "score": [0.5, 0.25, 0.75]})
    lists = pd.DataFrame({"items": [[9, 8], [7]], "scores": [[0.75, 0.25], [0.5]]})
    frames = [pairs.iloc[[2, 0, 1]], pairs.set_index("user"), lists, lists.rename_axis("user")]
    for number, frame in enumerate(frames):
        frame.to_parquet("frame", compression=compression)
        reco(f"reco load frame --index i{number}")
        assert ids_by_key(reco, f"i{number}") == {"0": ["9", "8"], "1": ["7"]}


def test_parquet_with_uuids_decimals_and_maps(reco):
    user = "fd42c7bb-7a7c-4852-927a-49b516b365d3"
    columns = ["7::DECIMAL(20, 0) item, 0.5::DECIMAL(4, 3) score, now() made", "MAP {7: 0.5} items"]
    for number, rest in enumerate(columns):
        duckdb.sql(f"COPY (SELECT '{user}'::UUID AS who, {rest}) TO 'table.parquet'")
        reco(f"reco load table.parquet --index i{number}")
        assert json.loads(reco(f"reco export i{number}")) == {"key": user, "entries": [[7, 0.5]]}


def test_a_flipped_bit_in_a_parquet_page_is_caught_by_its_checksum(reco, tmp_path):
    frame = pd.DataFrame({"user_id": [1, 1], "item_id": [123456789, 5], "score": [0.5, 0.25]})
    frame.to_parquet(
        "pairs.parquet", compression=None, write_page_checksum=True, write_statistics=False
    )
    reco("reco load pairs.parquet --index intact")
    file = tmp_path / "pairs.parquet"
    file.write_bytes(
        file.read_bytes().replace(
            (123456789).to_bytes(8, "little"), (123456788).to_bytes(8, "little")
        )
    )
    with pytest.raises(AssertionError, match="checksum mismatch"):
        reco("reco load pairs.parquet --index damaged")
