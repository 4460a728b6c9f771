//! One entry of a row, in eight bytes.

pub type ItemNumber = u32;

const GRADE_BITS: u32 = 5;
pub const TOP_GRADE: u32 = (1 << GRADE_BITS) - 1;

/// A pair's weight is its own evidence plus a loan, which is its grade squared times the row's unit of loans.
#[derive(Clone, Copy)]
pub struct Pair {
    item_and_grade: u32,
    /// 0 if the pair is only borrowed.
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

    #[inline]
    pub fn is_own(self) -> bool {
        self.evidence > 0.0
    }

    #[inline]
    pub fn weight(self, loan_unit: f32) -> f32 {
        let grade = self.grade() as i32 as f32;
        self.evidence + grade * grade * loan_unit
    }
}
