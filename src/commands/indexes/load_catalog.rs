//! `RECO.CATALOG.LOAD`, which starts the load of a product file.

use super::load_options::{LONGEST_PATH, input_option, load_option};
use super::starting::{admitted_user, start_load};
use crate::jobs::{CatalogLoad, Input, Job};
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::{MOST_FIELDS, field_name};
use reco_ingest::files::file_name;
use reco_protocol::catalog::{CatalogOptions, Declared, LOAD_COMMAND};
use reco_protocol::options::{ChosenColumns, LoadOptions, keyword};
use reco_protocol::reports::FieldTypes;
use reco_server::{Access, Args, Call};

const LONGEST_COLUMN: usize = 1024;
const LONGEST_FIELDS: usize = 32 << 10;
/// The options of an index's load that a catalogue's takes too.
const SHARED_OPTIONS: [&str; 7] = [
    keyword::TTL,
    keyword::DRYRUN,
    keyword::MAXBAD,
    keyword::MAXSHRINK,
    keyword::IDS,
    keyword::ENCODING,
    keyword::ASYNC,
];

/// Takes one of the options that only a catalogue's load has if it comes next, and gives whether it did.
fn catalog_option(args: &mut Args, options: &mut CatalogOptions) -> Result<bool> {
    if args.option(keyword::ID)? {
        options.id = Some(args.name(keyword::ID, LONGEST_COLUMN)?.into());
    } else if args.option(keyword::FIELDS)? {
        options.fields =
            Some(ChosenColumns::parse_for(keyword::FIELDS, args.utf8(keyword::FIELDS, LONGEST_FIELDS)?)?);
    } else if args.option(keyword::PATCH)? {
        options.is_patch = true;
    } else if args.keyword(keyword::TYPE) {
        let name = field_name(args.name("TYPE's field", LONGEST_COLUMN)?.as_bytes())?;
        if options.type_of(&name).is_some() || options.types.len() == MOST_FIELDS {
            fail!("TYPE is given twice for {}, or for more than {MOST_FIELDS} fields", quoted(&*name));
        }
        options.types.push((name.into(), args.choice("TYPE's type", &Declared::CHOICES)?));
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// `RECO.CATALOG.LOAD key file [ID column] [FIELDS names] [TYPE field type]… [PATCH] [options] [DATA bytes | STREAM]`
pub fn load_catalog(call: &mut Call) -> Result<()> {
    let (key, load) = call.parse(|args| {
        let (key, path) = (args.key("key", Access::Write)?, args.name("file", LONGEST_PATH)?.into());
        let (mut input, mut options, mut catalog) =
            (Input::File, LoadOptions::default(), CatalogOptions::default());
        while let Some(word) = args.peek() {
            if SHARED_OPTIONS.iter().any(|shared| word.eq_ignore_ascii_case(shared.as_bytes())) {
                load_option(args, &mut options)?;
            } else if !catalog_option(args, &mut catalog)? && !input_option(args, &mut input)? {
                return Err(args.unexpected());
            }
        }
        args.exclusive(keyword::PATCH, keyword::TTL)?;
        Ok((key, CatalogLoad { path, input, options, catalog }))
    })?;
    let user = admitted_user(call, Access::Write, &[key])?;
    let mut job = Job::new(call, LOAD_COMMAND, file_name(&load.path), key.bytes(), user);
    job.journal = Some(Default::default());
    job.report.get_mut().fields = Some(FieldTypes::default());
    let (options, is_streamed) = (load.options.clone(), matches!(load.input, Input::Stream));
    start_load(call, job, &options, is_streamed, async |job| load.run(job).await)
}
