//! `RECO.LOADI2I`, `RECO.LOADINTEREST` and `RECO.LOADALL`.

use super::jobs::{admitted_user, run_and_reply};
use crate::error::{Result, error, fail, quoted};
use crate::index::{Family, Kind};
use crate::ingest::IdMode;
use crate::jobs::{self, Job, Load, LoadOptions, Nightly, Source};
use crate::server::{Access, Args, Call, OwnedText, Text};
use crate::types::LONGEST_TTL;
use std::path::PathBuf;

const LONGEST_PATH: usize = 4096;
const LONGEST_NAME: usize = 128;

/// Takes one of the options that all loads share, or fails.
fn load_option(args: &mut Args, options: &mut LoadOptions) -> Result<()> {
    let percent = |args: &mut Args, what| {
        args.number(what, "a percentage from 0 to 100", |value| (0.0..=100.0).contains(&value))
    };
    if args.option("TTL")? {
        options.ttl = Some(args.integer("TTL", 0..=LONGEST_TTL)?);
    } else if args.option("VERSION")? {
        options.version = Some(args.name("VERSION", LONGEST_NAME)?.into());
    } else if args.option("NOKEYS")? {
        options.no_keys = true;
    } else if args.option("PREFIX")? {
        options.prefix = args.utf8("PREFIX", LONGEST_NAME)?.into();
    } else if args.option("DRYRUN")? {
        options.dry_run = true;
    } else if args.option("MAXBAD")? {
        options.max_bad = Some(percent(args, "MAXBAD")?);
    } else if args.option("MAXSHRINK")? {
        options.max_shrink = Some(percent(args, "MAXSHRINK")?);
    } else if args.option("IDS")? {
        options.ids =
            args.choice("IDS", &[("AUTO", IdMode::Auto), ("INT", IdMode::Int), ("TEXT", IdMode::Text)])?;
    } else if args.option("SORT")? {
        options.sort = true;
    } else if args.option("ENCODING")? {
        let label = args.bytes("ENCODING")?;
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label);
        options.encoding = Some(
            encoding.ok_or_else(|| error!("ENCODING must be a label such as gbk, not {}", quoted(label)))?,
        );
    } else if args.option("RATE")? {
        options.rate = Some(args.integer("RATE", 1..=1_000_000_000)?);
    } else if args.option("ASYNC")? {
        options.is_async = true;
    } else {
        return Err(args.unexpected());
    }
    Ok(())
}

fn parse_load(args: &mut Args, kind: Kind) -> Result<Load> {
    let path = PathBuf::from(args.name("file", LONGEST_PATH)?);
    let name = args.utf8(kind.either("algorithm", "list_type"), LONGEST_NAME)?;
    let (mut source, mut options) = (Source::File, LoadOptions::default());
    while args.more() {
        if args.option("DATA")? {
            source = Source::Data(args.text("DATA")?.retain());
        } else {
            load_option(args, &mut options)?;
        }
    }
    Ok(Load { family: Family::new(&options.prefix, kind, name)?, path, source, options })
}

fn load(call: &Call, kind: Kind) -> Result<()> {
    let load = call.parse(|args| parse_load(args, kind))?;
    let index = load.family.index_key();
    let user = admitted_user(call, Access::Write, &[&OwnedText::new(&index)])?;
    let mut job = Job::new(call, kind.load_command(), load.file_name(), index.as_bytes(), user);
    job.is_dry_run = load.options.dry_run;
    if load.options.is_async {
        let job = jobs::submit(call, job, async |job| load.run(job).await, |_| {});
        return call.reply(job.report.borrow().clone());
    }
    run_and_reply(call, job, async |job| load.run(job).await, |job| job.report.borrow().clone())
}

/// RECO.LOADI2I file algorithm [options] [DATA bytes]
pub fn load_i2i(call: &mut Call) -> Result<()> {
    load(call, Kind::I2i)
}

/// RECO.LOADINTEREST file list_type [options] [DATA bytes]
pub fn load_interest(call: &mut Call) -> Result<()> {
    load(call, Kind::Interest)
}

fn parse_nightly(args: &mut Args) -> Result<Nightly> {
    let directory = args.name("directory", LONGEST_PATH)?.into();
    let mut nightly = Nightly { directory, date: None, kind: None, options: LoadOptions::default() };
    while args.more() {
        if args.option("DATE")? {
            let date = args.utf8("DATE", LONGEST_NAME)?;
            if jobs::date_in(date) != Some(date) {
                fail!("DATE must be a date written yyyymmdd, not {}", quoted(date));
            }
            nightly.date = Some(date.into());
        } else if args.option("KIND")? {
            nightly.kind = Some(args.choice("KIND", &[("I2I", Kind::I2i), ("INTEREST", Kind::Interest)])?);
        } else {
            load_option(args, &mut nightly.options)?;
        }
    }
    Ok(nightly)
}

/// RECO.LOADALL directory [DATE yyyymmdd] [KIND I2I|INTEREST] [options]
pub fn load_all(call: &mut Call) -> Result<()> {
    let nightly = call.parse(parse_nightly)?;
    let indexes: Vec<_> =
        nightly.wanted()?.iter().map(|(family, _)| OwnedText::new(family.index_key())).collect();
    let indexes: Vec<&Text> = indexes.iter().map(|index| &**index).collect();
    let user = admitted_user(call, Access::Write, &indexes)?;
    let subject = format!("the directory {}", quoted(nightly.directory.as_os_str().as_encoded_bytes()));
    nightly.submit(call, Job::new(call, "RECO.LOADALL", subject, b"", user), call.block()?);
    Ok(())
}
