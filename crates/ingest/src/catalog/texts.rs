//! Keeps the cells of one column until the file ends. Each distinct text is kept once, and later read once.

use super::records::Cells;
use reco_base::error::Result;
use reco_core::budget::{Budget, growth_of};
use reco_core::host::giving_way;
use reco_core::list::NumberedIds;

/// The most memory that a distinct text takes, besides its own bytes.
const BYTES_OF_A_TEXT: usize = 96;

/// One column of a product file, as text.
#[derive(Default)]
pub struct Texts {
    /// The column's name in the file, and the name of its field.
    pub header: String,
    pub name: String,
    distinct: NumberedIds,
    /// For each distinct text, by its number, how many cells have it.
    counts: Vec<u32>,
    /// Each cell that is not empty, as its row in the file and the number of its text.
    pub cells: Vec<(u32, u32)>,
    /// Whether any cell was a JSON number.
    pub has_numbers: bool,
}

impl Texts {
    pub fn new(header: &str, name: String) -> Self {
        Self { header: header.into(), name, ..Self::default() }
    }

    /// Adds the cells of a block whose first row is this one of the file.
    pub fn add(&mut self, first_row: u32, block: &Cells, budget: &Budget) -> Result<()> {
        let more = block.cells.len();
        let texts: usize = block.cells.iter().map(|(_, text)| BYTES_OF_A_TEXT + 2 * text.len()).sum();
        let _claim = budget.claim(growth_of(&self.cells, more) + growth_of(&self.counts, more) + texts)?;
        self.has_numbers |= block.has_numbers;
        for (row, text) in giving_way(block.cells.iter()) {
            let number = self.distinct.find(text).unwrap_or_else(|| {
                self.distinct.insert(text, self.counts.len() as u32);
                self.counts.push(0);
                self.counts.len() as u32 - 1
            });
            self.counts[number as usize] += 1;
            self.cells.push((first_row + row, number));
        }
        Ok(())
    }

    pub fn text(&self, number: u32) -> &[u8] {
        self.distinct.get(number)
    }

    /// Each distinct text, with the number of cells that have it.
    pub fn counted(&self) -> impl Iterator<Item = (&[u8], usize)> {
        giving_way((0..).zip(&self.counts)).map(|(number, &count)| (self.text(number), count as usize))
    }

    /// The most memory that it takes to read the texts, and to make a column of this many items from them.
    pub fn bytes_to_finish(&self, items: usize) -> usize {
        const BYTES_OF_AN_ITEM: usize = 32;
        let of_text = |text: &[u8]| {
            let elements = text.iter().filter(|byte| b"|,;\x02".contains(byte)).count().min(1000);
            2 * text.len() + (1 + elements) * BYTES_OF_A_TEXT
        };
        BYTES_OF_AN_ITEM * items.max(self.cells.len())
            + self.counted().map(|(text, _)| of_text(text)).sum::<usize>()
    }
}
