//! Tests the reading of events: the ways in which people save them, the forms of their times, and the refusals.

use super::{History, read};
use crate::options::ReadOptions;
use crate::random::{mutated, rounds};
use reco_base::error::Result;
use reco_protocol::options::{ChosenColumns, LoadOptions};

/// Reads `text` as a file of events. `columns` is the argument of `COLUMNS`, or is empty to have them guessed.
fn history(text: impl AsRef<[u8]>, columns: &str) -> Result<History> {
    let columns = if columns.is_empty() { None } else { Some(ChosenColumns::parse(columns)?) };
    let options = LoadOptions { columns, max_bad: Some(50.0), ..LoadOptions::default() };
    read(text.as_ref(), &ReadOptions::new(&options, None, u64::MAX, &reco_core::budget::UNLIMITED)?, None)
}

/// Returns the history's events in order, each as `session:item`, with spaces between them.
fn events(history: &History) -> String {
    let text = |id: &[u8]| String::from_utf8_lossy(id).into_owned();
    let pairs = history.events.iter().map(|event| {
        format!(
            "{}:{}",
            text(&history.sessions[event.session as usize]),
            text(&history.items[event.item as usize])
        )
    });
    pairs.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reads(text: &str, columns: &str, expected: &str) {
    let history = history(text, columns).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!((&events(&history)[..], &history.bad_lines.quoted[..]), (expected, &[][..]), "{text:?}");
}

#[track_caller]
fn assert_refused(text: &str, columns: &str, expected: &str) {
    let error = history(text, columns).err().unwrap_or_else(|| panic!("{text:?} is read"));
    assert!(error.message.contains(expected), "{text:?}: {error}");
}

/// Files that all hold the same three events, each saved in another way.
const SAME_EVENTS: &[&str] = &[
    "session,item\n1,11\n2,13\n1,12\n",
    "1,11\n2,13\n1,12",
    "\u{feff}session_id;item_id\r\n1;11\r\n\r\n;\r\n2;13\r\n1;12\r\n",
    "1\t11\r2\t13\r1\t12\r",
    "1 11\n2  13\n1 12\n",
    "\"Session\",\"Item\"\n\"1\", \"11\"\n\"2\",13\n1,\"12\"\n",
    "product_id,user_session\n11,1\n13,2\n12,1\n",
    ",sid,sku\n0,1,11\n1,2,13\n2,1,12\n",
    "Views,,\nExported by the shop,,\n\nsession,item,price\n1,11,5\n# a note\n2,13,\n1,12,7\n",
    "sep=;\n会话;商品\n1;11\n2;13\n1;12\n",
    "session,item\n1,11\nsession,item\n2,13\n1,12\n",
    "session,title,item\n1,\"Tea,\ngreen\",11\n2,12\" ruler,13\n1,\"open,12\n",
    "sessionId;userId;itemId;eventdate\n1;NA;12;2016-05-10\n1;NA;11;2016-05-09\n2;7;13;2016-05-09\n",
    "timestamp,visitorid,event,itemid,transactionid\n30,1,view,12,\n10,1,view,11,\n20,2,cart,13,4\n",
    "fullVisitorId,visitNumber,productSKU,date\n1,7,12,20260103\n1,7,11,20260101\n2,7,13,20260102\n",
    "order_id,order_item_id,device,stock,StockCode\n1,1,pc,9,11\n2,1,pc,9,13\n1,2,pc,9,12\n",
    "sid,sku,user_created_at,type,received_at\n1,12,1,a,30\n1,11,3,a,10\n2,13,2,a,20\n",
    "1,12,1700000030\n1,11,1700000010\n2,13,1700000020\n",
    "1,2014-04-07T10:54:09Z,12\n1,2014-04-07T10:51:09Z,11\n2,2014-04-07T10:52:09Z,13\n",
    "session,item,when\n1,12,2026-01-03\n1,11,2026-01-01\n2,13,2026-01-02\n",
    "session,item,date,hour\n1,12,2026-01-01,10\n1,11,2026-01-01,8\n2,13,2026-01-01,9\n",
    "session,item,date,time\n1,12,20260102,00:00:01\n1,11,20260101,9:05\n2,13,20260101,11:59 PM\n",
    "session,item,day,hour,minute\n1,12,2,0,0\n1,11,1,23,5\n2,13,1,23,59\n",
    "session_id;item_id;timeframe;eventdate\n1;12;900;2016-05-09\n1;11;20;2016-05-09\n2;13;50;2016-05-09\n",
    "user_id,domain_sessionid,sku\n7,1,11\n7,2,13\n8,1,12\n",
    "1::12::3::980000060\n1::11::3::980000010\n2::13::5::980000020\n",
    "1\t12\t3\t880000060\n1\t11\t3\t880000010\n2\t13\t5\t880000020\n",
    "1,2026-01-05T10:03:00Z,12,0\n1,2026-01-05T10:01:00Z,11,0\n2,2026-01-05T10:02:00Z,13,0\n",
    "1,view,11,1700000010\n2,buy,13,1700000020\n2,remove,14,1700000021\n1,view,12,1700000030\n",
    "item_id:token\tsession_id:token\n11\t1\n13\t2\n12\t1\n",
    "user_id,session_idx,item_id\n1,1,11\n2,1,13\n1,2,12\n",
    "user_id,item_id,event_id,activity\n1,11,a,view\n1,14,b,order_return\n2,13,c,rate\n1,12,d,view\n",
    "session,item,type\n1,11,Noise cancelling headphones\n2,13,Stain remover\n1,12,Mug\n",
    "session,item,event,se_action\n1,11,struct,view\n1,9,struct,remove\n2,13,struct,view\n1,12,struct,view\n",
    "user,item,signup_date,price,purchase_time\n1,12,2020-01-01,3,1767607209\n1,11,2020-01-01,4,1767607201\n2,13,2019-01-01,4,1767607202\n",
    "{\"session\":1,\"page_id\":11,\"tags\":[\"a\"]}\n{\"session\":2,\"page_id\":13}\n{\"session\":1,\"page_id\":12}\n",
    "session,event,item\n1,view,11\nanonymous,cart,\n1,page_view,\n1,view_item_list,14\n2,cart,13\n1,Product Removed,11\n1,view,12\n",
    "{\"session\":1,\"events\":[{\"aid\":11,\"ts\":1},{\"ts\":3,\"aid\":12}]}\n{\"session\":2,\"events\":[{\"aid\":13,\"ts\":2}]}\n",
    "{\"user_pseudo_id\":\"1\",\"event_timestamp\":\"1767607200000000\",\"items\":[{\"item_id\":\"11\"}]}\n\
     {\"user_pseudo_id\":\"2\",\"event_timestamp\":\"1767607200000001\",\"items\":[]}\n\
     {\"user_pseudo_id\":\"2\",\"event_timestamp\":\"1767607200000002\",\"items\":[{\"item_id\":\"13\"}]}\n\
     {\"user_pseudo_id\":\"1\",\"event_timestamp\":\"1767607200000003\",\"items\":[{\"item_id\":\"12\"}]}\n",
    "{\"session\":1,\"item\":11}\n{\"item\":\"13\",\"session\":\"2\"}\n{\"session\":1,\"item\":12,\"x\":[]}\n",
    "{\"ts\":3,\"context\":{\"sessionId\":1},\"product\":{\"id\":12,\"name\":\"a\"}}\n\
     {\"ts\":1,\"context\":{\"sessionId\":1},\"product\":{\"id\":11}}\n\
     {\"ts\":2,\"context\":{\"sessionId\":2},\"product\":{\"id\":13}}\n",
];

#[test]
fn events_are_read_as_people_save_them() {
    for text in SAME_EVENTS {
        assert_reads(text, "", "1:11 2:13 1:12");
        assert_reads(
            &format!("\u{feff}{}", text.trim_start_matches('\u{feff}').replace('\n', "\r\n")),
            "",
            "1:11 2:13 1:12",
        );
    }
    assert_reads("user_pseudo_id,ga_session_id,item_id\na,1,11\nb,1,12\n", "", "a.1:11 b.1:12");
    assert_reads("1,12,2026-01-01,9\n1,11,2026-01-01,8\n", "1,2,3,4", "1:11 1:12");
    assert_reads("ann,mug\nann,\"tray, blue\"\n", "", "ann:mug ann:tray, blue");
    assert_reads("s1,cart\ns2,basket\ns2,mug\n", "", "s1:cart s2:basket s2:mug");
    assert_reads("#1001,sku1\n#1001,sku2\n", "", "#1001:sku1 #1001:sku2");
    assert_reads("a,b,c\nx,mug,ann\ny,tray,ann\n", "C,b", "ann:mug ann:tray");
    assert_reads("7,11,1,2\n8,12,1,1\n", "3,2,4", "1:12 1:11");
    assert_reads("session,item,time\n1,12,2\n1,11,1\n", "session,item", "1:12 1:11");
}

#[test]
fn a_time_is_the_same_in_every_form() {
    let forms = [
        "1769866200",
        "1769866200.0",
        "1769866200,0",
        "1769866200000",
        "1769866200000000",
        "1769866200000000000",
        "2026-01-31T13:30:00Z",
        "2026-01-31 14:30:00+01",
        "2026-01-31 13:30:00.000 +00:00",
        "2026-01-31 08:30:00 -0500",
        "2026-01-31 13:30:00 UTC",
        "2026-01-31 13:30",
        "20260131133000",
        "2026/1/31 13:30",
        "31.01.2026 13:30:00",
        "31/01/2026 13:30",
        "31 Jan 2026 13:30:00",
        "1/31/2026 1:30:00 PM",
        "1/31/26 13:30",
    ];
    for time in forms {
        let history = history(format!("session\titem\ttime\n1\t11\t{time}\n"), "");
        assert_eq!(history.map(|history| history.events[0].unix_micros), Ok(1_769_866_200_000_000), "{time}");
    }
}

#[test]
fn a_file_that_can_be_read_in_two_ways_is_refused_with_the_cause() {
    assert_refused("1,11,5\n1,12,3\n", "", "COLUMNS");
    assert_refused("session,product_id,sku\n1,11,5\n", "", "COLUMNS");
    assert_refused("a,b,c,d\n1,2,3,4\n", "", "its header has \"a,b,c,d\"");
    assert_refused("session,item\n1,11\n", "session,sku", "no column \"sku\"");
    assert_refused("session,item\n1,11\n", "session,1", "one column twice");
    assert_refused("session,item,time\n1,11,01/02/2026\n1,12,02/02/2026\n", "", "day or its month first");
    assert_refused("session,item,time\n1,11,01/01/2026\n", "", "day or its month first");
    assert_refused("session,item,year,month,day\n1,11,2026,1,31\n", "", "split into");
    assert_refused("session,item\n(not set),11\nundefined,12\n", "", "has no session");
    assert_refused("session,item,time\n1,11,1.77E+12\n", "", "line 2: the time \"1.77E+12\"");
    assert_refused("session,item\n1,11.0\n1,12.0\n", "", "saved as a float");
    assert_refused(
        "session,item\n1,11\nitem,session\n12,1\n",
        "",
        "line 3: \"item,session\" is another header",
    );
    assert_refused("session,item\n1,\n", "", "no events with an item");
    assert_refused(
        "[\n{\"session\":1,\"item\":11},\n{\"session\":1,\"item\":12}\n]",
        "",
        "one JSON document",
    );
    assert_refused("11\n12\n", "", "has one column");
    assert_refused("PK\x03\x04,x\n", "", "Excel");
    for empty in ["", "\n\n", "session,item\n"] {
        assert_refused(empty, "", "no events");
    }
}

#[test]
fn bad_lines_are_counted_and_the_first_are_quoted() {
    let long = "x".repeat(513);
    let bad = format!("1\nNULL,11,5\n1,,\n1,11,soon\n1,a,b,5\n1,{long},5\n").repeat(2);
    let history = history(format!("session,item,time\n{}{bad}", "1,11,5\n".repeat(20)), "").unwrap();
    assert_eq!((history.events.len(), history.bad_lines.count, history.bad_lines.quoted.len()), (20, 12, 10));
    let expected = [
        "line 22: \"1\" has 1 of the file's 3 columns",
        "line 23: \"NULL,11,5\" has no session",
        "line 24: \"1,,\" has no item",
        "line 25: the time \"soon\"",
        "line 26: \"1,a,b,5\" has 4 of",
        "line 27: item \"xxx",
    ];
    for (quoted, expected) in history.bad_lines.quoted.iter().zip(expected) {
        assert!(quoted.starts_with(expected), "{quoted}");
    }
}

#[test]
fn random_damage_gives_events_or_an_error() {
    for mut rng in rounds(5000) {
        let text = SAME_EVENTS[rng.usize(..SAME_EVENTS.len())];
        if let Ok(history) = history(mutated(&mut rng, text.as_bytes(), b",;\t\"\n{}[:#"), "") {
            assert!(
                !events(&history).is_empty() && history.events.is_sorted_by_key(|event| event.unix_micros)
            );
        }
    }
}
