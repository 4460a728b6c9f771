//! Parses the options that all load commands share.

use crate::jobs::Input;
use reco_base::error::Result;
use reco_base::time::LONGEST_TTL;
use reco_core::list::LONGEST_ID;
use reco_ingest::options::encoding_named;
use reco_protocol::options::{ChosenColumns, IdMode, LayoutName, LoadOptions, is_percentage, keyword};
use reco_server::Args;

/// The most bytes in a short argument of a load, such as a version's label, a `PREFIX` or a preset's name.
pub const LONGEST_NAME: usize = 128;
pub const LONGEST_PATH: usize = 4096;
const LONGEST_COLUMNS: usize = 1024;

/// Takes `DATA` or `STREAM` if one comes next, and gives whether it did.
pub fn input_option(args: &mut Args, input: &mut Input) -> Result<bool> {
    if args.option(keyword::DATA)? {
        *input = Input::Data(args.text(keyword::DATA)?.retain());
    } else if args.option(keyword::STREAM)? {
        *input = Input::Stream;
    } else {
        return Ok(false);
    }
    args.exclusive(keyword::DATA, keyword::STREAM)?;
    Ok(true)
}

/// Takes one of the options that all loads share, and fails if the next word is none of them.
pub fn load_option(args: &mut Args, options: &mut LoadOptions) -> Result<()> {
    let percent = |args: &mut Args, what| args.number(what, "a percentage from 0 to 100", is_percentage);
    if args.option(keyword::TTL)? {
        options.ttl = Some(args.integer(keyword::TTL, 0..=LONGEST_TTL)?);
    } else if args.option(keyword::VERSION)? {
        options.version = Some(args.name(keyword::VERSION, LONGEST_NAME)?.into());
    } else if args.option(keyword::NOKEYS)? {
        options.no_keys = true;
    } else if args.option(keyword::OVERWRITE)? {
        options.overwrite = true;
    } else if args.option(keyword::PREFIX)? {
        options.prefix = args.utf8(keyword::PREFIX, LONGEST_NAME)?.into();
    } else if args.option(keyword::DRYRUN)? {
        options.dry_run = true;
    } else if args.option(keyword::MAXBAD)? {
        options.max_bad = Some(percent(args, keyword::MAXBAD)?);
    } else if args.option(keyword::MAXSHRINK)? {
        options.max_shrink = Some(percent(args, keyword::MAXSHRINK)?);
    } else if args.option(keyword::MAXCHANGE)? {
        options.max_change = Some(percent(args, keyword::MAXCHANGE)?);
    } else if args.option(keyword::LAYOUT)? {
        options.layout = Some(args.choice(keyword::LAYOUT, &LayoutName::CHOICES)?);
    } else if args.option(keyword::COLUMNS)? {
        options.columns = Some(ChosenColumns::parse(args.utf8(keyword::COLUMNS, LONGEST_COLUMNS)?)?);
    } else if args.option(keyword::TOP)? {
        options.top = Some(args.integer(keyword::TOP, 1..=1_000_000_000)?);
    } else if args.option(keyword::ASCENDING)? {
        options.ascending = true;
    } else if args.option(keyword::KEEPORDER)? {
        options.keep_order = true;
    } else if args.option(keyword::ROW)? {
        options.row = Some(args.name(keyword::ROW, LONGEST_ID)?.into());
    } else if args.option(keyword::NOSELF)? {
        options.no_self = true;
    } else if args.option(keyword::IDS)? {
        options.ids = Some(args.choice(keyword::IDS, &IdMode::CHOICES)?);
    } else if args.option(keyword::SORT)? {
        options.sort = true;
    } else if args.option(keyword::ENCODING)? {
        let label = args.bytes(keyword::ENCODING)?;
        encoding_named(label)?;
        options.encoding = Some(String::from_utf8_lossy(label).into());
    } else if args.option(keyword::RATE)? {
        options.rate = Some(args.integer(keyword::RATE, 1..=1_000_000_000)?);
    } else if args.option(keyword::ASYNC)? {
        options.is_async = true;
    } else {
        return Err(args.unexpected());
    }
    args.exclusive(keyword::SORT, keyword::ASCENDING)?;
    args.exclusive(keyword::SORT, keyword::KEEPORDER)?;
    args.exclusive(keyword::ASCENDING, keyword::KEEPORDER)
}
