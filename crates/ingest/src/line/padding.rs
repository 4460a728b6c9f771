//! Recognises the *padding* with which `implicit`, Faiss and other libraries fill up a list that is too short.
//!
//! They write the id -1, with the worst score that a float can hold. A script that then looks the id up in an array gets
//! the array's last id, so the score alone must show the padding.

use reco_core::index::Batch;

/// Returns true for the largest or the smallest float of either width, even if a spreadsheet has rounded it.
#[inline(always)]
pub fn is_padding(score: f64) -> bool {
    score.abs() >= 3.4e38 && !(3.41e38..1.79e308).contains(&score.abs())
}

/// Removes the padding from the batch's open row, and returns how many entries that was. The id -1 counts as padding
/// unless it has a score above zero.
#[inline]
pub fn drop_padding(batch: &mut Batch) -> usize {
    let has_a_huge_score =
        batch.open_row().1.iter().fold(false, |so_far, score| so_far | (score.abs() >= 3.4e38));
    if !has_a_huge_score && !batch.open_row_has_new_id(b"-1") {
        return 0;
    }
    batch.drop_entries(|new_id, score| {
        score.is_some_and(is_padding) || (new_id == Some(b"-1") && score.is_none_or(|score| score <= 0.0))
    })
}
