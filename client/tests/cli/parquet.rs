//! Parquet, written here column by column. The examples' tests load what pandas and DuckDB write.

use crate::helpers::Host;
use crate::support::Server;
use crate::support::random::{mutated, rounds};
use parquet::data_type::{DataType, FloatType, Int32Type, Int64Type};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

/// As Spark's ALS writes its recommendations.
const SCHEMA: &str = "message spark_schema {
    required int32 userId;
    optional group recommendations (LIST) {
        repeated group list { optional group element { optional int32 movieId; optional float rating; } }
    }
}";

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<Vec<u8>>,
    values: &[T::T],
    levels: Option<[&[i16]; 2]>,
) {
    let mut column = group.next_column().unwrap().unwrap();
    let [defined, repeated] = [0, 1].map(|at| levels.map(|levels| levels[at]));
    column.typed::<T>().write_batch(values, defined, repeated).unwrap();
    column.close().unwrap();
}

/// Three users from `first`: with two movies, with a null list, and with one movie.
fn recommendations(first: i32) -> Vec<u8> {
    let schema = parse_message_type(SCHEMA).unwrap().into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let levels = Some([&[4, 4, 0, 4][..], &[0, 1, 0, 0]]);
    write_column::<Int32Type>(&mut group, &[first, first + 1, first + 2], None);
    write_column::<Int32Type>(&mut group, &[21, 22, 23], levels);
    write_column::<FloatType>(&mut group, &[0.9, 0.8, 0.7], levels);
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn lists_of_structs_load_from_a_file_a_directory_and_a_pipe() {
    let (host, server) = (Host::new(), Server::start());
    host.put("als/part-0.snappy.parquet", recommendations(1));
    host.put("als/part-1.snappy.parquet", recommendations(4));
    host.put("als/_SUCCESS", "");
    let chosen = "--columns userId,recommendations.movieId --encoding utf-16le";
    host.run(&server, &format!("load output/als/part-0.snappy.parquet --index a --row-prefix a: {chosen}"))
        .succeeds();
    assert_eq!(host.run(&server, "load output/als --index b --row-prefix b:").succeeds().row("b")[2], "4");
    host.pipe(&server, "load - --index c --row-prefix c:", recommendations(1)).succeeds();
    let rows = ["[21,22]", "[[21,0.9],[22,0.8]]", "[[23,0.7]]"];
    assert_eq!(server.client().run("MGET a:1 b:4 c:3"), serde_json::json!(rows));
    host.run(&server, "diff b output/als").says(0, "changed: 0%");
    host.run(&server, "load output/als --index b --columns user,item").fails("userId");

    server.put("als.parquet", recommendations(1));
    host.run(&server, "load als.parquet --index d --server-side")
        .fails("Parquet")
        .fails("leave out --server-side");
}

#[test]
fn a_catalogue_is_loaded_from_parquet() {
    let (host, server) = (Host::new(), Server::start());
    let schema =
        "message products { required int64 sku; optional float price; required int32 added (DATE); }";
    let schema = parse_message_type(schema).unwrap().into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    write_column::<Int64Type>(&mut group, &[7, 8], None);
    write_column::<FloatType>(&mut group, &[19.99], Some([&[1, 0], &[0, 0]]));
    write_column::<Int32Type>(&mut group, &[20_454, 20_455], None);
    group.close().unwrap();
    host.put("products.parquet", file.into_inner().unwrap());
    host.run(&server, "catalog output/products.parquet --catalog products").succeeds();
    let items = [r#"{"price":19.99,"added":"2026-01-01"}"#, r#"{"added":"2026-01-02"}"#];
    assert_eq!(server.client().run("RECO.CATALOG.GET products 7 8"), serde_json::json!(items));
}

#[test]
fn random_damage_to_parquet_gives_rows_or_one_line_of_error() {
    let (host, server) = (Host::new(), Server::start());
    let mut failures = 0;
    for mut rng in rounds(150) {
        host.put("damaged", mutated(&mut rng, &recommendations(1), b"\0\x01\x15\x7f\xff"));
        let run = host.run(&server, "load output/damaged --index x --dry-run");
        if run.code != 0 {
            failures += usize::from(run.fails("damaged").code == 1);
        }
    }
    assert!(failures > 50);
}

#[test]
fn decimal_ids_are_whole_numbers() {
    let (host, server) = (Host::new(), Server::start());
    let column = |name| format!("required int64 {name} (DECIMAL(18,10));");
    let schema = format!("message m {{ {} }}", ["user", "item", "score"].map(column).concat());
    let schema = parse_message_type(&schema).unwrap().into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for tenths in [[100, 100], [0, 2000], [20, 5]] {
        write_column::<Int64Type>(&mut group, &tenths.map(|tenths| tenths * 1_000_000_000), None);
    }
    group.close().unwrap();
    host.pipe(&server, "load - --index x --row-prefix r:", file.into_inner().unwrap()).succeeds();
    assert_eq!(server.client().run("GET r:10"), "[[0,2.0],[200,0.5]]");
}

#[test]
fn the_files_of_a_delta_lake_table_are_refused() {
    let (host, server) = (Host::new(), Server::start());
    host.put("table/_delta_log/00000000000000000000.json", "{}");
    host.put("table/part-0.parquet", recommendations(1));
    host.put("table/part-1.parquet", recommendations(4));
    host.put("table/day=1/part-0.parquet", recommendations(7));
    std::os::unix::fs::symlink(host.file("table/day=1"), host.file("link")).unwrap();
    for paths in ["output/table", "output/link", "output/table/part-0.parquet output/table/part-1.parquet"] {
        host.run(&server, &format!("load {paths} --index x")).fails("Delta Lake");
    }
}

#[test]
fn a_table_with_an_id_in_each_column_is_wide() {
    let schema = "message m { required int64 r2; required int64 r1; required int64 user; }";
    let schema = parse_message_type(schema).unwrap().into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    [22, 21, 7].into_iter().for_each(|value| write_column::<Int64Type>(&mut group, &[value], None));
    group.close().unwrap();
    let (host, server) = (Host::new(), Server::start());
    host.pipe(&server, "load - --index wide --row-prefix row:", file.into_inner().unwrap()).succeeds();
    assert_eq!(server.client().run("GET row:7"), "[21,22]");
}
