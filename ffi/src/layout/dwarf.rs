//! Turning the probe's debug information into [`Layouts`].

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::iter::successors;

use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, UnitOffset};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ReadRef};

use super::probe::PROTOTYPE_PREFIX;
use super::shape::Dimension;
use super::{Field, FieldKind, Layouts, Origin, Prototype, RecordLayout};

/// In our headers, the last member of a struct that goes on in DOCA.
const UNKNOWN_TAIL: &str = "unknown_tail[]";
const POINTER_BYTES: usize = 8;
/// How deep entries may nest, and types refer to others. It also ends a cycle.
const DEEPEST: usize = 64;
/// In all structs together, where a nested struct counts wherever it is used.
const MOST_MEMBERS: usize = 250_000;

pub(crate) fn read(
    library: &[u8],
    version: String,
    origin: Origin,
) -> Result<Layouts, Box<dyn Error>> {
    let file = ElfFile64::<Endianness>::parse(library)?;
    let dwarf = load(&file)?;
    let unit = dwarf.unit(
        dwarf
            .units()
            .next()?
            .ok_or("the compiler wrote no debug information")?,
    )?;
    let mut types = Types::default();
    types.add(unit.unit_ref(&dwarf), unit.entries_tree(None)?.root()?, 0)?;
    types.check_size()?;
    types.name_anonymous_types();
    Ok(types.layouts(version, origin))
}

pub(super) fn load<'a>(
    file: &ElfFile64<'a, Endianness, impl ReadRef<'a>>,
) -> object::Result<gimli::Dwarf<DwarfBytes<'a>>> {
    gimli::Dwarf::load(|id| {
        let data = file
            .section_by_name(id.name())
            .map_or(Ok(&[][..]), |section| section.data());
        data.map(|data| EndianSlice::new(data, LittleEndian))
    })
}

pub(super) type DwarfBytes<'a> = EndianSlice<'a, LittleEndian>;

/// What we need of one debugging entry.
pub(super) struct Entry {
    pub tag: DwTag,
    pub name: Option<String>,
    /// Its type; `None` is `void`.
    pub target: Option<UnitOffset>,
    children: Vec<UnitOffset>,
    numbers: BTreeMap<DwAt, i64>,
}

impl Entry {
    fn number(&self, attribute: DwAt) -> Option<usize> {
        usize::try_from(*self.numbers.get(&attribute)?).ok()
    }

    pub(super) fn is_record(&self) -> bool {
        matches!(
            self.tag,
            gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type
        )
    }

    fn doca_name(&self) -> Option<&str> {
        self.name
            .as_deref()
            .filter(|name| name.starts_with("doca_"))
    }
}

#[derive(Default)]
pub(super) struct Types(pub BTreeMap<UnitOffset, Entry>);

impl Types {
    pub(super) fn add<'a>(
        &mut self,
        unit: gimli::UnitRef<'_, DwarfBytes<'a>>,
        node: gimli::EntriesTreeNode<'_, '_, '_, DwarfBytes<'a>>,
        depth: usize,
    ) -> Result<UnitOffset, Box<dyn Error>> {
        if depth > DEEPEST {
            return Err(too_deep().into());
        }
        let offset = node.entry().offset();
        let mut entry = Entry {
            tag: node.entry().tag(),
            name: None,
            target: None,
            children: Vec::new(),
            numbers: BTreeMap::new(),
        };
        let mut attributes = node.entry().attrs();
        while let Some(attribute) = attributes.next()? {
            match (attribute.name(), attribute.raw_value()) {
                (gimli::DW_AT_name, _) => {
                    entry.name = Some(
                        unit.attr_string(attribute.value())?
                            .to_string_lossy()
                            .into_owned(),
                    )
                }
                (gimli::DW_AT_type, AttributeValue::UnitRef(target)) => entry.target = Some(target),
                (name, AttributeValue::Sdata(number)) => entry.numbers.extend([(name, number)]),
                (name, value) => entry
                    .numbers
                    .extend(value.udata_value().map(|number| (name, number as i64))),
            }
        }
        let mut children = node.children();
        while let Some(child) = children.next()? {
            entry.children.push(self.add(unit, child, depth + 1)?);
        }
        self.0.insert(offset, entry);
        Ok(offset)
    }

    /// What follows may then walk the types without care for cycles or for their number.
    pub(super) fn check_size(&self) -> Result<(), String> {
        for entry in self.0.values() {
            let mut chain = successors(Some(entry), |entry| self.0.get(&entry.target?));
            if chain.nth(DEEPEST).is_some() {
                return Err(too_deep());
            }
        }
        let mut room = MOST_MEMBERS;
        let mut records = self.0.values().filter(|entry| entry.is_record());
        records.try_for_each(|record| self.count_members(record, 0, &mut room))
    }

    fn count_members(&self, entry: &Entry, depth: usize, room: &mut usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(too_deep());
        }
        *room = room
            .checked_sub(entry.children.len())
            .ok_or_else(|| format!("their structs have more than {MOST_MEMBERS} members"))?;
        let inner: Vec<_> = match entry.tag {
            gimli::DW_TAG_array_type => vec![entry.target],
            _ if entry.is_record() => self.children(entry).map(|member| member.target).collect(),
            _ => Vec::new(),
        };
        let inner = inner.into_iter().filter_map(|target| self.bare(target));
        inner
            .filter(|inner| inner.is_record() || inner.tag == gimli::DW_TAG_array_type)
            .try_for_each(|inner| self.count_members(inner, depth + 1, room))
    }

    /// Each typedef's name without `_t`, and the type that it stands for.
    fn typedefs(&self) -> Vec<(String, UnitOffset)> {
        let typedefs = self
            .0
            .values()
            .filter(|entry| entry.tag == gimli::DW_TAG_typedef);
        typedefs
            .filter_map(|entry| {
                let name = entry.doca_name()?;
                Some((
                    name.strip_suffix("_t").unwrap_or(name).to_owned(),
                    self.bare_offset(entry.target)?,
                ))
            })
            .collect()
    }

    fn name_anonymous_types(&mut self) {
        for (name, offset) in self.typedefs() {
            if let Some(entry) = self.0.get_mut(&offset)
                && (entry.is_record() || entry.tag == gimli::DW_TAG_enumeration_type)
                && entry.doca_name().is_none()
            {
                entry.name = Some(name);
            }
        }
    }

    fn layouts(&self, version: String, origin: Origin) -> Layouts {
        let entries = || self.0.values();
        let records = entries()
            .filter(|entry| entry.is_record())
            .filter_map(|entry| self.record(entry));
        let aliases = self.typedefs().into_iter().filter_map(|(name, offset)| {
            let tag = self
                .0
                .get(&offset)
                .filter(|entry| entry.is_record())?
                .name
                .clone()?;
            (name != tag).then_some((name, tag))
        });
        let enums = entries()
            .filter(|entry| entry.tag == gimli::DW_TAG_enumeration_type)
            .filter_map(|entry| {
                let values = self.children(entry).filter_map(|value| {
                    Some((
                        value.name.clone()?,
                        *value.numbers.get(&gimli::DW_AT_const_value)?,
                    ))
                });
                Some((entry.doca_name()?.to_owned(), values.collect()))
            });
        let prototypes = entries().filter_map(|entry| {
            let name = entry.name.as_deref()?.strip_prefix(PROTOTYPE_PREFIX)?;
            Some((
                name.to_owned(),
                self.prototype(self.bare(self.bare(entry.target)?.target)?),
            ))
        });
        Layouts {
            version,
            origin,
            records: records
                .map(|record| (record.name.clone(), record))
                .collect(),
            aliases: aliases.collect(),
            enums: enums.collect(),
            prototypes: prototypes.collect(),
            ..Layouts::none()
        }
    }

    /// A type without its typedefs and qualifiers.
    pub(super) fn bare_offset(&self, offset: Option<UnitOffset>) -> Option<UnitOffset> {
        let entry = self.0.get(&offset?)?;
        match entry.tag {
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type => self.bare_offset(entry.target),
            _ => offset,
        }
    }

    pub(super) fn bare(&self, offset: Option<UnitOffset>) -> Option<&Entry> {
        self.0.get(&self.bare_offset(offset)?)
    }

    fn children<'a>(&'a self, entry: &'a Entry) -> impl DoubleEndedIterator<Item = &'a Entry> {
        entry.children.iter().filter_map(|child| self.0.get(child))
    }

    pub(super) fn size(&self, offset: Option<UnitOffset>) -> usize {
        self.bare(offset).map_or(0, |entry| match entry.tag {
            gimli::DW_TAG_pointer_type => POINTER_BYTES,
            gimli::DW_TAG_array_type => self
                .dimensions(entry)
                .first()
                .map_or(0, |outer| outer.length.saturating_mul(outer.stride)),
            _ => entry.number(gimli::DW_AT_byte_size).unwrap_or(0),
        })
    }

    fn dimensions(&self, array: &Entry) -> Vec<Dimension> {
        let mut stride = self.size(array.target);
        let mut dimensions = Vec::new();
        for range in self.children(array).rev() {
            let from_bound = || range.number(gimli::DW_AT_upper_bound).map(|last| last + 1);
            let length = range
                .number(gimli::DW_AT_count)
                .or_else(from_bound)
                .unwrap_or(0);
            dimensions.insert(0, Dimension { length, stride });
            stride = stride.saturating_mul(length);
        }
        dimensions
    }

    /// `None` for a handle, which has no size.
    fn record(&self, entry: &Entry) -> Option<RecordLayout> {
        let (name, size) = (
            entry.doca_name()?.to_owned(),
            entry.number(gimli::DW_AT_byte_size)?,
        );
        let mut fields = self.scalars(entry, size);
        let tails = fields
            .extract_if(.., |field| field.path.ends_with(UNKNOWN_TAIL))
            .count();
        Some(RecordLayout {
            name,
            size: (tails == 0).then_some(size),
            fields,
        })
    }

    pub(super) fn scalars(&self, record: &Entry, size: usize) -> Vec<Field> {
        let whole = Field {
            path: String::new(),
            offset: 0,
            size,
            kind: FieldKind::Other,
            dimensions: Vec::new(),
            optional: false,
        };
        self.members(record, &whole)
    }

    fn members(&self, record: &Entry, parent: &Field) -> Vec<Field> {
        let members = self
            .children(record)
            .filter(|child| child.tag == gimli::DW_TAG_member);
        let mut fields: Vec<Field> = members
            .flat_map(|member| self.member(record, member, parent))
            .collect();
        if record.tag == gimli::DW_TAG_union_type {
            for field in &mut fields {
                field.optional |= field.offset != parent.offset;
            }
        }
        fields
    }

    fn member(&self, record: &Entry, member: &Entry, parent: &Field) -> Vec<Field> {
        let path = match (parent.path.as_str(), member.name.as_deref()) {
            (outer, None) => outer.to_owned(),
            ("", Some(name)) => name.to_owned(),
            (outer, Some(name)) => format!("{outer}.{name}"),
        };
        let in_union = (record.tag == gimli::DW_TAG_union_type).then_some(0);
        let offset = member
            .number(gimli::DW_AT_data_member_location)
            .or(in_union);
        match offset.filter(|_| !member.numbers.contains_key(&gimli::DW_AT_bit_size)) {
            Some(offset) => self.leaves(
                member.target,
                Field {
                    path,
                    offset: parent.offset.saturating_add(offset),
                    ..parent.clone()
                },
            ),
            None => vec![Field {
                path,
                size: 0,
                kind: FieldKind::Other,
                ..parent.clone()
            }],
        }
    }

    /// The scalars within a value of the type at `offset`, which lies where `field` says.
    fn leaves(&self, offset: Option<UnitOffset>, mut field: Field) -> Vec<Field> {
        match self.bare(offset) {
            Some(entry) if entry.is_record() => self.members(entry, &field),
            Some(entry) if entry.tag == gimli::DW_TAG_array_type => {
                let dimensions = self.dimensions(entry);
                field.path += &"[]".repeat(dimensions.len());
                field.dimensions.extend(dimensions);
                self.leaves(entry.target, field)
            }
            entry => vec![Field {
                size: self.size(offset),
                kind: entry.map_or(FieldKind::Other, kind),
                ..field
            }],
        }
    }

    fn prototype(&self, function: &Entry) -> Prototype {
        let mut enums = BTreeSet::new();
        let result = self.abi_type(function.target, &mut enums);
        let parameters = self
            .children(function)
            .map(|parameter| match parameter.tag {
                gimli::DW_TAG_formal_parameter => self.abi_type(parameter.target, &mut enums),
                _ => "...".to_owned(),
            });
        Prototype {
            result,
            parameters: parameters.collect(),
            enums,
        }
    }

    fn abi_type(&self, offset: Option<UnitOffset>, enums: &mut BTreeSet<String>) -> String {
        let Some(entry) = self.bare(offset) else {
            return "void".to_owned();
        };
        let bits = self.size(offset).saturating_mul(8);
        match (entry.tag, kind(entry)) {
            _ if entry.is_record() => {
                format!("struct {}", entry.name.as_deref().unwrap_or_default())
            }
            (gimli::DW_TAG_array_type, _) => self.abi_type(entry.target, enums),
            (gimli::DW_TAG_subroutine_type, _) => "function".to_owned(),
            (_, FieldKind::Pointer) => self.abi_type(entry.target, enums) + "*",
            (_, FieldKind::Float) => format!("float{bits}"),
            (_, FieldKind::Other) => format!("other{bits}"),
            (_, FieldKind::Enum(name)) => {
                enums.insert(name);
                format!("int{bits}")
            }
            (_, FieldKind::Unsigned | FieldKind::Signed | FieldKind::Char) => format!("int{bits}"),
        }
    }
}

fn too_deep() -> String {
    format!("their types nest more than {DEEPEST} deep")
}

fn kind(entry: &Entry) -> FieldKind {
    let encoding = entry
        .number(gimli::DW_AT_encoding)
        .and_then(|code| u8::try_from(code).ok())
        .map(gimli::DwAte);
    match (entry.tag, encoding) {
        (gimli::DW_TAG_pointer_type, _) => FieldKind::Pointer,
        (gimli::DW_TAG_enumeration_type, _) => {
            FieldKind::Enum(entry.name.clone().unwrap_or_default())
        }
        _ if entry.name.as_deref() == Some("char") => FieldKind::Char,
        (_, Some(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char)) => FieldKind::Signed,
        (_, Some(gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char | gimli::DW_ATE_boolean)) => {
            FieldKind::Unsigned
        }
        (_, Some(gimli::DW_ATE_float)) => FieldKind::Float,
        _ => FieldKind::Other,
    }
}
