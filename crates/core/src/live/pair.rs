//! Packs one entry of a live index's row into eight bytes.

/// The number by which a live index knows an item. It fits in 27 bits, and can differ between servers.
pub type ItemNumber = u32;

const GRADE_BITS: u32 = 5;
/// The grade of the largest loan in a row.
pub const TOP_GRADE: u32 = (1 << GRADE_BITS) - 1;

/// One entry of a row: another item, and how strongly it goes with the row's item.
///
/// The pair's weight is its own evidence plus a loan. The loan is stored in five bits as a *grade*, and amounts to the
/// square of the grade times the row's `loan_unit`.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The item's number in the upper 27 bits, and the grade of the loan in the lower five.
    item_and_grade: u32,
    /// The weight that events have given the pair. It is 0 if the pair is only borrowed.
    pub evidence: f32,
}

impl Pair {
    #[inline]
    pub fn new(item: ItemNumber, evidence: f32, grade: u32) -> Self {
        Self { item_and_grade: item << GRADE_BITS | grade, evidence }
    }

    #[inline]
    pub fn item(self) -> ItemNumber {
        self.item_and_grade >> GRADE_BITS
    }

    #[inline]
    pub fn grade(self) -> u32 {
        self.item_and_grade & TOP_GRADE
    }

    /// True if events have given the pair some evidence, and false if it is only borrowed.
    #[inline]
    pub fn is_own(self) -> bool {
        self.evidence > 0.0
    }

    /// The pair's evidence plus its loan. `loan_unit` is that of the row that the pair is in.
    #[inline]
    pub fn weight(self, loan_unit: f32) -> f32 {
        let grade = self.grade() as i32 as f32;
        self.evidence + grade * grade * loan_unit
    }
}
