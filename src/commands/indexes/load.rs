//! `RECO.LOADI2I`, `RECO.LOADINTEREST` and `RECO.LOADALL`.

use super::starting::{admitted_user, run_and_reply};
use crate::jobs::{self, Input, Job, Load, Nightly};
use reco_base::error::{Result, fail, quoted};
use reco_base::time::LONGEST_TTL;
use reco_ingest::options::{IdMode, LoadOptions, encoding_named, is_percentage, keyword};
use reco_ingest::presets::{Kind, Preset, is_date};
use reco_server::{Access, Args, Call, OwnedText, Text};
use std::path::PathBuf;

const LONGEST_PATH: usize = 4096;
const LONGEST_NAME: usize = 128;

/// Takes one of the options that all loads share, or fails.
fn load_option(args: &mut Args, options: &mut LoadOptions) -> Result<()> {
    let percent = |args: &mut Args, what| args.number(what, "a percentage from 0 to 100", is_percentage);
    if args.option(keyword::TTL)? {
        options.ttl = Some(args.integer(keyword::TTL, 0..=LONGEST_TTL)?);
    } else if args.option(keyword::VERSION)? {
        options.version = Some(args.name(keyword::VERSION, LONGEST_NAME)?.into());
    } else if args.option(keyword::NOKEYS)? {
        options.no_keys = true;
    } else if args.option(keyword::PREFIX)? {
        options.prefix = args.utf8(keyword::PREFIX, LONGEST_NAME)?.into();
    } else if args.option(keyword::DRYRUN)? {
        options.dry_run = true;
    } else if args.option(keyword::MAXBAD)? {
        options.max_bad = Some(percent(args, keyword::MAXBAD)?);
    } else if args.option(keyword::MAXSHRINK)? {
        options.max_shrink = Some(percent(args, keyword::MAXSHRINK)?);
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
    Ok(())
}

fn parse_load(args: &mut Args, kind: Kind) -> Result<Load> {
    let path = PathBuf::from(args.name("file", LONGEST_PATH)?);
    let name = args.utf8(kind.name_argument(), LONGEST_NAME)?;
    let mut input = Input::File;
    let mut options = LoadOptions::default();
    while args.more() {
        if args.option(keyword::DATA)? {
            input = Input::Data(args.text(keyword::DATA)?.retain());
        } else {
            load_option(args, &mut options)?;
        }
    }
    let preset = Preset { kind, name: name.into() };
    preset.check_name()?;
    Ok(Load::of_preset(&preset, path, input, options))
}

fn load(call: &Call, kind: Kind) -> Result<()> {
    let load = call.parse(|args| parse_load(args, kind))?;
    let index = &load.description.key;
    let user = admitted_user(call, Access::Write, &[&OwnedText::new(index)])?;
    let mut job = Job::new(call, kind.load_command(), load.file_name(), index.as_bytes(), user);
    job.is_dry_run = load.options.dry_run;
    if load.options.is_async {
        let job = jobs::submit(call, job, async |job| load.run(job).await, |_| {});
        return call.reply(job.report.borrow().clone());
    }
    run_and_reply(call, job, async |job| load.run(job).await, |job| job.report.borrow().clone())
}

/// `RECO.LOADI2I file algorithm [options] [DATA bytes]`
pub fn load_i2i(call: &mut Call) -> Result<()> {
    load(call, Kind::I2i)
}

/// `RECO.LOADINTEREST file list_type [options] [DATA bytes]`
pub fn load_interest(call: &mut Call) -> Result<()> {
    load(call, Kind::Interest)
}

fn parse_nightly(args: &mut Args) -> Result<Nightly> {
    let directory = args.name("directory", LONGEST_PATH)?.into();
    let mut nightly = Nightly { directory, date: None, kind: None, options: LoadOptions::default() };
    while args.more() {
        if args.option(keyword::DATE)? {
            let date = args.utf8(keyword::DATE, LONGEST_NAME)?;
            if !is_date(date) {
                fail!("DATE must be a date written yyyymmdd, not {}", quoted(date));
            }
            nightly.date = Some(date.into());
        } else if args.option(keyword::KIND)? {
            nightly.kind = Some(args.choice(keyword::KIND, &Kind::CHOICES)?);
        } else {
            load_option(args, &mut nightly.options)?;
        }
    }
    Ok(nightly)
}

/// `RECO.LOADALL directory [DATE yyyymmdd] [KIND I2I|INTEREST] [options]`
pub fn load_all(call: &mut Call) -> Result<()> {
    let nightly = call.parse(parse_nightly)?;
    let indexes: Vec<_> = nightly.index_keys().iter().map(OwnedText::new).collect();
    let indexes: Vec<&Text> = indexes.iter().map(|index| &**index).collect();
    let user = admitted_user(call, Access::Write, &indexes)?;
    let subject = format!("the directory {}", quoted(nightly.directory.as_os_str().as_encoded_bytes()));
    nightly.submit(call, Job::new(call, "RECO.LOADALL", subject, b"", user), call.block()?);
    Ok(())
}
