//! Reads numbers as shops write them: with a currency, with marks between thousands, or with a decimal comma.

use crate::names::is_among;
use crate::value::{is_digits, trim};
use reco_core::expression::Number;

const CURRENCIES: &str = "$ € £ ¥ ￥ ₹ ₩ ₽ ₺ ₪ ₫ ฿ ₱ 元 円 US$ R$ A$ C$ HK$ NZ$ zł Kč kr kr. Ft Rs Rs. AED ARS AUD BGN BRL \
    CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES KRW KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN \
    QAR RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR";

/// The ways in which one cell can be read as a number.
#[derive(Clone, Copy)]
pub struct Readings<'a> {
    /// The number if the decimal mark is a point, and if it is a comma. `1,299` is 1299 and 1.299, `12,5` has only the
    /// second reading, and `12` is the same in both.
    pub with_point: Option<Number>,
    pub with_comma: Option<Number>,
    /// The currency's sign or code, or nothing.
    pub currency: &'a str,
    /// Whether the cell is digits that only a text would keep, as `007` is.
    pub is_code: bool,
}

impl<'a> Readings<'a> {
    /// Gives `None` if the cell is no number in either way.
    pub fn of(cell: &'a [u8]) -> Option<Self> {
        const LONGEST: usize = 64;
        // Excel puts an apostrophe before a cell that it might take for a formula.
        let text = str::from_utf8(cell.strip_prefix(b"'").unwrap_or(cell))
            .ok()
            .filter(|text| text.len() <= LONGEST)?;
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let has_bare_fraction =
            text[..start].ends_with('.') && !text[..start].ends_with("s.") && !text[..start].ends_with("r.");
        let start = start - usize::from(has_bare_fraction);
        let (before, digits, after) = (&text[..start], &text.as_bytes()[start..end], &text[end..]);

        let is_sign = |c: char| matches!(c, '-' | '+' | '−');
        let currency = match [before.trim_matches(|c: char| is_sign(c) || c.is_whitespace()), after.trim()] {
            [only, ""] | ["", only] => only,
            // As in `$15.00 USD`.
            [sign, code] if is_among(sign, CURRENCIES) => code,
            _ => return None,
        };
        if before.matches(is_sign).count() > 1 || !(currency.is_empty() || is_among(currency, CURRENCIES)) {
            return None;
        }
        let signed = |number: Number| if before.contains(['-', '−']) { number.negated() } else { number };
        let [with_point, with_comma] =
            [[b'.', b','], [b',', b'.']].map(|marks| read(digits, marks).map(signed));
        let has_lost_digits = matches!(with_point, Some(Number::Real(_)));
        let is_code = is_digits(digits) && (matches!(digits, [b'0', _, ..]) || has_lost_digits);
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, currency, is_code })
    }

    /// Whether the two readings differ, so that the rest of the column has to decide.
    pub fn is_ambiguous(&self) -> bool {
        self.with_point.zip(self.with_comma).is_some_and(|(one, other)| one != other)
    }
}

/// Reads an unsigned number that has this decimal mark, and this mark or a space between any thousands.
fn read(text: &[u8], [decimal, thousands]: [u8; 2]) -> Option<Number> {
    if is_digits(text) {
        return Number::spelled_by(text);
    }
    // An exponent needs its sign, since `12E3` is more likely a product's code.
    let (text, exponent) = match text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e')) {
        Some(at) if matches!(text.get(at + 1), Some(b'+' | b'-')) => text.split_at(at),
        _ => (text, &[][..]),
    };
    let mut parts = text.splitn(2, |&byte| byte == decimal);
    let (whole, fraction) = (parts.next()?, parts.next());
    let mut plain = smallvec::SmallVec::<[u8; 64]>::new();
    if is_digits(whole) || whole.is_empty() {
        plain.extend_from_slice(whole);
    } else {
        let is_mark = |c: char| c == char::from(thousands) || c.is_whitespace() || matches!(c, '\'' | '’');
        let groups: Vec<_> = str::from_utf8(whole).ok()?.split(is_mark).map(str::as_bytes).collect();
        // India has groups of two between the first and the last.
        let [first @ [b'1'..=b'9', ..], middle @ .., last] = &groups[..] else { return None };
        let is_grouped =
            first.len() <= 3 && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3));
        plain.extend(groups.iter().copied().flatten().copied());
        (is_grouped && is_digits(&plain)).then_some(())?;
    }
    if let Some(fraction) = fraction {
        is_digits(fraction).then_some(())?;
        plain.push(b'.');
        plain.extend_from_slice(fraction);
    }
    plain.extend_from_slice(exponent);
    Number::spelled_by(trim(&plain)).filter(|number| number.as_real().is_finite())
}
