//! What columns and JSON fields are usually called.

use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};

/// Words for who or what a row belongs to, which is not an item.
const USERS: &str = "user uid customer client member visitor shopper account session";
const IDS: &str = "id idx index key item iid product sku article movie asin code dimension segment category \
                   source src query seed trigger anchor column word";
/// Words for what a row holds.
const ENTRIES: &str = "stock target dst similar related neighbor neighbour candidate rec reco recommendation \
                       recommended prediction list top other";
const SCORES: &str =
    "score rating similarity sim weight relevance probability prob confidence lift cosine count";
/// Words for numbers of which the smallest is the best.
const RANKS: &str = "rank ranking rnk rn pos position distance dist";
const TITLES: &str = "name title description";

/// In lower case: `itemId`, `ITEM_ID` and `item id 2` all give `item` and `id`.
fn words(name: &[u8]) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = b' ';
    for &byte in name {
        if byte.is_ascii_uppercase() && last.is_ascii_lowercase() {
            spaced.push(' ');
        }
        let is_letter = byte.is_ascii_alphabetic() || !byte.is_ascii();
        spaced.push(if is_letter { char::from(byte.to_ascii_lowercase()) } else { ' ' });
        last = byte;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Also true for a plural, and for `userid`.
fn is_among(word: &str, vocabulary: &str) -> bool {
    let is_form_of = |known: &str| matches!(word.strip_prefix(known), Some("" | "s" | "id" | "ids"));
    vocabulary.split_whitespace().any(is_form_of)
}

pub fn has_word(name: &[u8], vocabulary: &str) -> bool {
    const LONGEST_NAME: usize = 64;
    name.len() <= LONGEST_NAME && words(name).iter().any(|word| is_among(word, vocabulary))
}

pub fn has_only_words(name: &[u8], vocabularies: &[&str]) -> bool {
    words(name).iter().all(|word| vocabularies.iter().any(|vocabulary| is_among(word, vocabulary)))
}

/// True if the name is made of usual words alone.
pub fn is_usual_name(name: &[u8]) -> bool {
    let vocabularies = [USERS, IDS, ENTRIES, SCORES, RANKS, TITLES];
    vocabularies.iter().any(|vocabulary| has_word(name, vocabulary)) && has_only_words(name, &vocabularies)
}

/// False for `top`, which is more likely a key than the name of a column of keys.
pub fn is_usual_name_of_keys(name: &[u8]) -> bool {
    is_usual_name(name) && [USERS, IDS, TITLES].iter().any(|vocabulary| has_word(name, vocabulary))
}

pub fn is_score_name(name: &[u8]) -> bool {
    has_word(name, SCORES) && !has_word(name, RANKS)
}

/// The last word decides between `cosine_distance` and `rank_score`.
fn is_rank_name(name: &[u8]) -> bool {
    let words = words(name);
    let last_measure = words.iter().rfind(|word| is_among(word, SCORES) || is_among(word, RANKS));
    last_measure.is_some_and(|word| is_among(word, RANKS))
        || matches!(&words.concat()[..], "order" | "rownumber" | "rownum")
}

/// True for a score's name, a rank's, and `rank_score`.
pub fn is_measure_name(name: &[u8]) -> bool {
    has_word(name, SCORES) || has_word(name, RANKS)
}

pub fn is_title_name(name: &[u8]) -> bool {
    has_word(name, TITLES)
}

/// True for `item_id` and `movie`, but not for `item_score`, or for `prediction`, which may be a score.
pub fn is_id_name(name: &[u8]) -> bool {
    const ITEMS: &str =
        "id item product sku article movie asin similar related neighbor neighbour rec recommendation";
    has_word(name, ITEMS) && !is_measure_name(name)
}

/// Column names that are never a row's id.
pub fn is_key_column(cell: &[u8]) -> bool {
    const KEY_COLUMNS: [&str; 6] = ["item_id", "itemid", "dimension_key", "dimensionkey", "column1", "_c0"];
    KEY_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
}

/// True for `user_id` and `sku`, but not for `category` or `item_group`, by which rows are often partitioned.
pub fn is_partition_by_row_key(name: &[u8]) -> bool {
    const KEYS: &str = "user uid customer member visitor shopper item product sku article movie asin";
    has_word(name, KEYS) && has_only_words(name, &[KEYS, "id"])
}

/// What pandas, R and people call a column of row numbers.
pub fn is_row_number_name(name: &[u8]) -> bool {
    ["", "Unnamed: 0", "index", "n", "no", "row"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Numbers under a name such as `rank` would be sorted the wrong way round, unless the order is given.
pub fn require_known_order(score_name: &[u8], options: &ReadOptions) -> Result<()> {
    if is_rank_name(score_name) && !options.is_order_given {
        fail!(
            "its numbers are headed {}; add ASCENDING if the smallest is the best, or SORT if the largest is",
            quoted(score_name)
        );
    }
    Ok(())
}
