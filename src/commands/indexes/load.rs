//! The commands that start a load: `RECO.LOAD`, its presets `RECO.LOADI2I` and `RECO.LOADINTEREST`, and `RECO.LOADALL`.

use super::load_options::{LONGEST_NAME, LONGEST_PATH, input_option, load_option};
use super::starting::{admitted_user, start_load};
use crate::jobs::{Input, Job, Load, Nightly, patch};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::{LoadOptions, keyword};
use reco_protocol::presets::{Kind, Preset, Wanted, is_date};
use reco_protocol::target::{NamedIndex, Target};
use reco_server::{Access, Args, Call, OwnedText, Text};
use std::path::PathBuf;

/// The most bytes in an index key, and in a row prefix.
const LONGEST_KEY: usize = 1024;

/// Takes one of the options that only `RECO.LOAD` has if it comes next, and gives whether it did.
fn index_option(args: &mut Args, index: &mut NamedIndex) -> Result<bool> {
    if args.option(keyword::ROWPREFIX)? {
        index.row_prefix = Some(args.name(keyword::ROWPREFIX, LONGEST_KEY)?.into());
    } else if args.option(keyword::IDSONLY)? {
        index.ids_only = true;
    } else if args.option(keyword::FOR)? {
        index.is_for_users = Some(args.choice(keyword::FOR, &NamedIndex::FOR_USERS)?);
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Parses the options of a load of one file, which follow its two required arguments.
fn parse_load(args: &mut Args, mut target: Target, path: PathBuf) -> Result<Load> {
    let mut input = Input::File;
    let mut options = LoadOptions::default();
    while args.more() {
        if let Target::Named(index) = &mut target
            && index_option(args, index)?
        {
            continue;
        }
        if args.option(keyword::PATCH)? {
            options.is_patch = true;
        } else if !input_option(args, &mut input)? {
            load_option(args, &mut options)?;
        }
    }
    options.require_columns_of_an_index()?;
    Ok(Load::new(target, path, input, options))
}

fn start(call: &Call, load: Load) -> Result<()> {
    let index = &load.description.key;
    let user = admitted_user(call, Access::Write, &[&OwnedText::new(index)])?;
    let mut job = Job::new(call, load.target.command(), load.file_name(), index.as_bytes(), user);
    let (options, is_streamed) = (load.options.clone(), matches!(load.input, Input::Stream));
    if options.is_patch {
        job.report.get_mut().affected = Some(0);
        return start_load(call, job, &options, is_streamed, async |job| patch(load, job).await);
    }
    start_load(call, job, &options, is_streamed, async |job| load.run(job).await)
}

/// `RECO.LOAD index file [ROWPREFIX text] [IDSONLY] [FOR ITEMS|USERS] [PATCH] [options] [DATA bytes | STREAM]`
pub fn load(call: &mut Call) -> Result<()> {
    let load = call.parse(|args| {
        let index = NamedIndex { key: args.name("index", LONGEST_KEY)?.into(), ..NamedIndex::default() };
        let path = args.name("file", LONGEST_PATH)?.into();
        parse_load(args, Target::Named(index), path)
    })?;
    start(call, load)
}

fn load_preset(call: &Call, kind: Kind) -> Result<()> {
    let load = call.parse(|args| {
        let path = args.name("file", LONGEST_PATH)?.into();
        let preset = Preset { kind, name: args.utf8(kind.name_argument(), LONGEST_NAME)?.into() };
        preset.check_name()?;
        parse_load(args, Target::Preset(preset), path)
    })?;
    start(call, load)
}

/// `RECO.LOADI2I file algorithm [PATCH] [options] [DATA bytes | STREAM]`
pub fn load_i2i(call: &mut Call) -> Result<()> {
    load_preset(call, Kind::I2i)
}

/// `RECO.LOADINTEREST file list_type [PATCH] [options] [DATA bytes | STREAM]`
pub fn load_interest(call: &mut Call) -> Result<()> {
    load_preset(call, Kind::Interest)
}

/// Parses the arguments of `RECO.LOADALL`.
fn parse_nightly(args: &mut Args) -> Result<Nightly> {
    let directory = args.name("directory", LONGEST_PATH)?.into();
    let mut nightly =
        Nightly { directory, date: None, wanted: Wanted::default(), options: LoadOptions::default() };
    while args.more() {
        if args.option(keyword::DATE)? {
            let date = args.utf8(keyword::DATE, LONGEST_NAME)?;
            if !is_date(date) {
                fail!("DATE must be a date written yyyymmdd, not {}", quoted(date));
            }
            nightly.date = Some(date.into());
        } else if args.option(keyword::KIND)? {
            nightly.wanted.kind = Some(args.choice(keyword::KIND, &Kind::CHOICES)?);
        } else if args.option(keyword::ALL)? {
            nightly.wanted.all = true;
        } else {
            load_option(args, &mut nightly.options)?;
        }
    }
    nightly.options.require_columns_of_an_index()?;
    Ok(nightly)
}

/// `RECO.LOADALL directory [DATE yyyymmdd] [KIND I2I|INTEREST] [ALL] [options]`
pub fn load_all(call: &mut Call) -> Result<()> {
    let nightly = call.parse(parse_nightly)?;
    let indexes: Vec<_> = nightly.index_keys().iter().map(OwnedText::new).collect();
    let indexes: Vec<&Text> = indexes.iter().map(|index| &**index).collect();
    let user = admitted_user(call, Access::Write, &indexes)?;
    let subject = format!("the directory {}", quoted(nightly.directory.as_os_str().as_encoded_bytes()));
    nightly.submit(call, Job::new(call, "RECO.LOADALL", subject, b"", user), call.block()?);
    Ok(())
}
