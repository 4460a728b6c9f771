//! Guesses from the name of a column or a JSON field what it holds, such as ids, scores or ranks.
//!
//! A name is split into words, and the words are looked up in *vocabularies*: strings of lower-case words with spaces
//! between them. A *usual* name is one that consists only of words from the vocabularies here, such as
//! `similar_item_id`.

use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};

/// Words for a person or a visit to whom a row belongs.
const USERS: &str = "user uid customer client member visitor shopper account session";
/// Words for an item, or for an id or a key in general.
const IDS: &str = "id idx index key item iid product sku article movie asin code dimension segment category \
                   source src query seed trigger anchor column word";
/// Words for the entries that a row lists.
const ENTRIES: &str = "stock target dst similar related neighbor neighbour candidate rec reco recommendation \
                       recommended prediction list top other";
/// Words for numbers of which the largest is the best.
const SCORES: &str =
    "score rating similarity sim weight relevance probability prob confidence lift cosine count";
/// Words for numbers of which the smallest is the best.
const RANKS: &str = "rank ranking rnk rn pos position distance dist";
/// Words for text that describes an item to people.
const TITLES: &str = "name title description";

/// Splits a name into lower-case words, and drops its digits and punctuation. `itemId`, `ITEM_ID` and `item id 2` all
/// give `item` and `id`.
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

/// Returns true if the word is in the vocabulary, either as it is or with `s`, `id` or `ids` added, as in `users` and
/// `userid`.
fn is_among(word: &str, vocabulary: &str) -> bool {
    let is_form_of = |known: &str| matches!(word.strip_prefix(known), Some("" | "s" | "id" | "ids"));
    vocabulary.split_whitespace().any(is_form_of)
}

/// Returns true if any word of the name is in the vocabulary. Text that is too long to be a name gives false.
pub fn has_word(name: &[u8], vocabulary: &str) -> bool {
    const LONGEST_NAME: usize = 64;
    name.len() <= LONGEST_NAME && words(name).iter().any(|word| is_among(word, vocabulary))
}

/// Returns true if every word of the name is in one of the vocabularies. A name without words gives true.
pub fn has_only_words(name: &[u8], vocabularies: &[&str]) -> bool {
    words(name).iter().all(|word| vocabularies.iter().any(|vocabulary| is_among(word, vocabulary)))
}

/// Returns true if the name has at least one word, and all its words are usual in the names of columns, as in `user_id`
/// and `similarItems`.
pub fn is_usual_name(name: &[u8]) -> bool {
    let vocabularies = [USERS, IDS, ENTRIES, SCORES, RANKS, TITLES];
    vocabularies.iter().any(|vocabulary| has_word(name, vocabulary)) && has_only_words(name, &vocabularies)
}

/// Returns true for a usual name that could head the column of keys, such as `user` or `item_id`. It is false for
/// `top`, which in that column is more likely to be a row's key than a heading.
pub fn is_usual_name_of_keys(name: &[u8]) -> bool {
    is_usual_name(name) && [USERS, IDS, TITLES].iter().any(|vocabulary| has_word(name, vocabulary))
}

/// Returns true if the name has a word for a score and none for a rank, as `similarity` has and `cosine_distance` has
/// not.
pub fn is_score_name(name: &[u8]) -> bool {
    has_word(name, SCORES) && !has_word(name, RANKS)
}

/// Returns true for the name of numbers of which the smallest is the best. If a name has words for both a score and a
/// rank, the last of them decides: `cosine_distance` is a rank, and `rank_score` is not.
fn is_rank_name(name: &[u8]) -> bool {
    let words = words(name);
    let last_measure = words.iter().rfind(|word| is_among(word, SCORES) || is_among(word, RANKS));
    last_measure.is_some_and(|word| is_among(word, RANKS))
        || matches!(&words.concat()[..], "order" | "rownumber" | "rownum")
}

/// Returns true for the name of a *measure*: a score or a rank, whichever end of it is the best.
pub fn is_measure_name(name: &[u8]) -> bool {
    has_word(name, SCORES) || has_word(name, RANKS)
}

/// Returns true for the name of a column of descriptive text, such as `title` or `item_name`.
pub fn is_title_name(name: &[u8]) -> bool {
    has_word(name, TITLES)
}

/// Returns true if the name clearly stands for ids, as `item_id` and `movie` do. It is false for `item_score`, and for
/// `prediction`, which may be a score.
pub fn is_id_name(name: &[u8]) -> bool {
    const ITEMS: &str =
        "id item product sku article movie asin similar related neighbor neighbour rec recommendation";
    has_word(name, ITEMS) && !is_measure_name(name)
}

/// Returns true if the cell is one of a few names for the column of keys, such as `item_id`. No row has such a key, so
/// a line with one in the key's column is a header.
pub fn is_key_column(cell: &[u8]) -> bool {
    const KEY_COLUMNS: [&str; 6] = ["item_id", "itemid", "dimension_key", "dimensionkey", "column1", "_c0"];
    KEY_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
}

/// Returns true if the column by which a directory is partitioned seems to be the rows' key, as `user_id` and `sku` do.
/// It is false for `category` and `item_group`, by which rows with other keys are often partitioned.
pub fn is_partition_by_row_key(name: &[u8]) -> bool {
    const KEYS: &str = "user uid customer member visitor shopper item product sku article movie asin";
    has_word(name, KEYS) && has_only_words(name, &[KEYS, "id"])
}

/// Returns true for a name that pandas, R or people give to a column of row numbers. The empty name is one.
pub fn is_row_number_name(name: &[u8]) -> bool {
    ["", "Unnamed: 0", "index", "n", "no", "row"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Fails if the scores' column has a name such as `rank`, and the user has not said which end is the best. Sorting such
/// numbers like scores, largest first, would turn every row upside down.
pub fn require_known_order(score_name: &[u8], options: &ReadOptions) -> Result<()> {
    if is_rank_name(score_name) && !options.is_order_given {
        fail!(
            "its numbers are headed {}; add ASCENDING if the smallest is the best, or SORT if the largest is",
            quoted(score_name)
        );
    }
    Ok(())
}
