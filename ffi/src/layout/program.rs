//! What the file of a user's program says of it. Whatever cannot be read is simply not known.

use std::error::Error;
use std::fs::File;
use std::iter::successors;
use std::path::Path;

use gimli::{AttributeValue, UnitOffset, UnitRef};
use object::elf::PT_INTERP;
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Endianness, Object, ObjectSection, ReadCache};

use super::dwarf::{self, DwarfBytes, Types};

/// Past this much debug information, only the calling file's structs are looked at.
const MOST_BYTES_SEARCHED: u64 = 16 << 20;
const MOST_INDIRECTIONS: usize = 8;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Whether it is an ELF file that the dynamic loader has no part in.
pub fn is_static(path: &Path) -> bool {
    let Ok(data) = File::open(path).map(ReadCache::new) else {
        return false;
    };
    let Ok(file) = ElfFile64::<Endianness, _>::parse(&data) else {
        return false;
    };
    !file
        .elf_program_headers()
        .iter()
        .any(|it| it.p_type(file.endian()) == PT_INTERP)
}

/// `FILE:LINE` of the call that returns to each offset.
pub fn lines(path: &Path, returns: &[u64]) -> Vec<Option<String>> {
    let read = || -> Result<_> {
        let data = ReadCache::new(File::open(path)?);
        let context = addr2line::Context::from_dwarf(dwarf::load(&ElfFile64::parse(&data)?)?)?;
        let line = |offset: &u64| {
            let location = context.find_location(offset.checked_sub(1)?).ok()??;
            Some(format!("{}:{}", location.file?, location.line?))
        };
        Ok(returns.iter().map(line).collect())
    };
    read().unwrap_or_else(|_| vec![None; returns.len()])
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub size: usize,
    /// Nested structs are flattened.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub offset: usize,
    /// Of a whole array.
    pub size: usize,
}

/// What a call could have passed.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// The structs that the calling function's variables and its file's hold or point to.
    pub at_hand: Vec<Struct>,
    /// The sizes of the byte arrays among those variables.
    pub buffers: Vec<usize>,
    pub elsewhere: Vec<Struct>,
}

/// Of the call that returns to `offset`. Only the structs that are `wanted` are kept.
pub fn surroundings(
    path: &Path,
    offset: u64,
    wanted: impl Fn(&Struct) -> bool,
) -> Option<Surroundings> {
    let data = ReadCache::new(File::open(path).ok()?);
    let file = ElfFile64::parse(&data).ok()?;
    let is_small = file.section_by_name(".debug_info")?.size() <= MOST_BYTES_SEARCHED;
    let (dwarf, address) = (dwarf::load(&file).ok()?, offset.checked_sub(1)?);
    let (mut found, mut has_the_call, mut headers) =
        (Surroundings::default(), false, dwarf.units());
    while let Some(header) = headers.next().ok()? {
        let unit = dwarf.unit(header).ok()?;
        let unit = unit.unit_ref(&dwarf);
        let makes_the_call = covers(unit.unit_ranges(), address);
        let Some(types) = (makes_the_call || is_small)
            .then(|| types_of(unit).ok())
            .flatten()
        else {
            continue;
        };
        let structs = types
            .0
            .keys()
            .filter_map(|offset| describe(&types, *offset));
        found.elsewhere.extend(structs.filter(&wanted));
        has_the_call |= makes_the_call;
        for variable in makes_the_call
            .then(|| variables(unit, address).ok())
            .flatten()
            .unwrap_or_default()
        {
            found
                .at_hand
                .extend(struct_behind(&types, variable).filter(&wanted));
            found.buffers.extend(buffer_size(&types, variable));
        }
    }
    has_the_call.then_some(found)
}

fn types_of(unit: UnitRef<DwarfBytes>) -> Result<Types> {
    let mut types = Types::default();
    types.add(unit, unit.entries_tree(None)?.root()?, 0)?;
    types.check_size()?;
    Ok(types)
}

fn covers(ranges: gimli::Result<gimli::RangeIter<DwarfBytes>>, address: u64) -> bool {
    ranges.is_ok_and(|mut ranges| {
        std::iter::from_fn(|| ranges.next().ok()?)
            .any(|range| (range.begin..range.end).contains(&address))
    })
}

/// The types of the file's own variables, and of those of the function that holds `address`.
fn variables(unit: UnitRef<DwarfBytes>, address: u64) -> Result<Vec<UnitOffset>> {
    let (mut entries, mut depth, mut function_depth, mut types) =
        (unit.entries(), 0, None, Vec::new());
    while let Some((step, entry)) = entries.next_dfs()? {
        depth += step;
        function_depth = function_depth.filter(|it| depth > *it);
        match entry.tag() {
            gimli::DW_TAG_subprogram if covers(unit.die_ranges(entry), address) => {
                function_depth = Some(depth)
            }
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter
                if depth == 1 || function_depth.is_some() =>
            {
                // An inlined function's variables are described once, elsewhere.
                let described = match entry.attr_value(gimli::DW_AT_abstract_origin)? {
                    Some(AttributeValue::UnitRef(origin)) => unit.entry(origin)?,
                    _ => entry.clone(),
                };
                if let Some(AttributeValue::UnitRef(offset)) =
                    described.attr_value(gimli::DW_AT_type)?
                {
                    types.push(offset);
                }
            }
            _ => {}
        }
    }
    Ok(types)
}

fn struct_behind(types: &Types, variable: UnitOffset) -> Option<Struct> {
    let inner = |offset: &UnitOffset| types.0.get(offset).filter(|it| !it.is_record())?.target;
    let mut chain = successors(Some(variable), inner).take(MOST_INDIRECTIONS);
    chain.find_map(|offset| describe(types, offset))
}

fn buffer_size(types: &Types, variable: UnitOffset) -> Option<usize> {
    let array = types
        .bare(Some(variable))
        .filter(|it| it.tag == gimli::DW_TAG_array_type)?;
    (types.size(array.target) == 1).then(|| types.size(Some(variable)))
}

/// A struct that has no tag goes by the name of its typedef.
fn describe(types: &Types, offset: UnitOffset) -> Option<Struct> {
    let record = types
        .bare(Some(offset))
        .filter(|it| it.tag == gimli::DW_TAG_structure_type)?;
    let (name, size) = (types.0.get(&offset)?.name.clone(), types.size(Some(offset)));
    let member = |field: super::Field| Member {
        name: field
            .path
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .replace("[]", ""),
        offset: field.offset,
        size: field
            .dimensions
            .iter()
            .fold(field.size, |size, it| size.saturating_mul(it.length)),
    };
    let members = types.scalars(record, size).into_iter().map(member);
    Some(Struct {
        name: name
            .or(record.name.clone())
            .unwrap_or_else(|| "without a name".into()),
        size,
        members: members.filter(|it| it.size > 0).collect(),
    })
}
