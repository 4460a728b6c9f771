//! Cuts a client's bytes into commands.
//!
//! A general reader of RESP would take nested values of any size. This one takes only what a request can be, and
//! refuses one that is too large from its first bytes.

/// The most bytes in one request. The largest feed command has about 600 KB.
pub const MOST_REQUEST_BYTES: usize = 1 << 20;
/// The most words in one request.
const MOST_WORDS: usize = 10_000;
/// The most bytes in a request that is a line of text, as typed into `nc`.
const LONGEST_LINE: usize = 64 << 10;
/// The most bytes in the line that gives a length.
const LONGEST_HEADING: usize = 24;

/// One command: its name and its arguments. A blank line has none.
pub type Words<'a> = Vec<&'a [u8]>;

/// Takes the next command off the start of `input`. Gives `None`, and takes nothing, if it has not all arrived. After
/// an error, the rest of the input cannot be understood.
pub fn take_request<'a>(input: &mut &'a [u8]) -> Result<Option<Words<'a>>, &'static str> {
    let mut rest = *input;
    let words = if rest.starts_with(b"*") { take_array(&mut rest)? } else { take_inline(&mut rest)? };
    if words.is_some() {
        *input = rest;
    }
    Ok(words)
}

fn take_line<'a>(rest: &mut &'a [u8], longest: usize) -> Result<Option<&'a [u8]>, &'static str> {
    match memchr::memchr(b'\n', &rest[..rest.len().min(longest)]) {
        Some(end) => Ok(rest.split_off(..=end).map(<[u8]>::trim_ascii_end)),
        None if rest.len() >= longest => Err("a line is too long"),
        None => Ok(None),
    }
}

fn take_inline<'a>(rest: &mut &'a [u8]) -> Result<Option<Words<'a>>, &'static str> {
    let Some(line) = take_line(rest, LONGEST_LINE)? else { return Ok(None) };
    if line.contains(&b'"') || line.contains(&b'\'') {
        return Err("a command that is sent as a line of text cannot have quotes");
    }
    let words: Words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
    // A web page can make a browser send a request to a port on its own host, with commands as the body.
    if words
        .first()
        .is_some_and(|word| word.eq_ignore_ascii_case(b"POST") || word.eq_ignore_ascii_case(b"Host:"))
    {
        return Err("this is a Redis gateway, and does not speak HTTP");
    }
    Ok(Some(words))
}

/// Takes a line such as `*3` or `$5`, which starts with `kind`, and gives its number.
fn take_length(rest: &mut &[u8], kind: u8) -> Result<Option<usize>, &'static str> {
    let Some(line) = take_line(rest, LONGEST_HEADING)? else { return Ok(None) };
    let digits = line.strip_prefix(&[kind]).ok_or("a command must be an array of strings")?;
    str::from_utf8(digits)
        .ok()
        .and_then(|digits| digits.parse().ok())
        .map(Some)
        .ok_or("a length is not a number")
}

fn take_array<'a>(rest: &mut &'a [u8]) -> Result<Option<Words<'a>>, &'static str> {
    let whole = rest.len();
    let Some(count) = take_length(rest, b'*')? else { return Ok(None) };
    if count > MOST_WORDS {
        return Err("a command has at most 10,000 words");
    }
    let mut words = Vec::with_capacity(count.min(16));
    for _ in 0..count {
        let Some(len) = take_length(rest, b'$')? else { return Ok(None) };
        if len.saturating_add(whole - rest.len() + 2) > MOST_REQUEST_BYTES {
            return Err("a command has at most 1 MiB");
        }
        let Some(word) = rest.split_off(..len + 2) else { return Ok(None) };
        words.push(word.strip_suffix(b"\r\n").ok_or("a string is longer than it was said to be")?);
    }
    Ok(Some(words))
}
