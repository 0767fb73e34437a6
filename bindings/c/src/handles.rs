//! The numbers by which C names what a graph holds.

use std::sync::atomic::{AtomicU32, Ordering};

use ashsift::{Flags, ImageImport, ImageView, Import, Parameter, Readout, Untyped, View};
use bytemuck::Pod;

use crate::status::{Failure, Result, invalid};
use crate::types::{Type, ashsift_type, name_of};

/// Elements, or packed flags, in a graph's resources. It is a plain value that needs no destroying, and serves its graph
/// and the programs and jobs that are made from that. All zeros is no view.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ashsift_view {
    pub id: u64,
}

/// An imported image, or one of its levels. It is a plain value, as an `ashsift_view` is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ashsift_image_view {
    pub id: u64,
}

/// Names an element that a run leaves for the host. It is a plain value, as an `ashsift_view` is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ashsift_readout {
    pub id: u64,
}

#[derive(Clone)]
pub(crate) enum Entry {
    Type(Type),
    Import(Import<Untyped>, Type),
    Parameter(Parameter<Untyped>, Type),
    View(View<Untyped>, Type),
    Packed(Flags),
    Image(ImageImport),
    Level(ImageView),
    Readout(Readout<Untyped>),
}

/// A handle has the table's serial number in its upper half, and an entry's index in its lower.
#[derive(Clone)]
pub(crate) struct Handles {
    serial: u32,
    entries: Vec<Entry>,
}

impl Handles {
    pub fn new() -> Self {
        static LAST_SERIAL: AtomicU32 = AtomicU32::new(0);

        Self { serial: LAST_SERIAL.fetch_add(1, Ordering::Relaxed).wrapping_add(1).max(1), entries: Vec::new() }
    }

    pub fn push(&mut self, entry: Entry) -> u64 {
        self.entries.push(entry);
        u64::from(self.serial) << 32 | (self.entries.len() - 1) as u64
    }

    pub fn entry(&self, id: u64, name: &str) -> Result<&Entry> {
        let problem = match (id >> 32 == self.serial.into(), self.entries.get(id as u32 as usize)) {
            (true, Some(entry)) => return Ok(entry),
            (true, None) => "was declared after the program was created, or is no handle",
            _ if id == 0 => "is not set",
            _ => "is a handle of another graph, or none at all",
        };
        Err(invalid(format!("{name:?} {problem}")))
    }

    pub fn type_of(&self, of: ashsift_type) -> Result<Type> {
        match (Type::built_in(of), self.entry(of, "type")) {
            (Some(own), _) => Ok(own),
            (_, Ok(Entry::Type(own))) => Ok(own.clone()),
            _ => Err(invalid(format!("the type {of} is no ASHSIFT_ constant, and no array or struct of this graph"))),
        }
    }

    pub fn elements(&self, view: ashsift_view, name: &str) -> Result<(View<Untyped>, &Type)> {
        match self.entry(view.id, name)? {
            Entry::Import(own, of) => Ok((own.view(), of)),
            Entry::Parameter(own, of) => Ok((own.view(), of)),
            Entry::View(own, of) => Ok((own.clone(), of)),
            other => Err(other.is_not(name, "a view of elements")),
        }
    }

    /// Two views whose elements are of one type.
    pub fn alike(&self, views: [ashsift_view; 2], names: [&str; 2]) -> Result<[View<Untyped>; 2]> {
        let ((first, own), (second, other)) = (self.elements(views[0], names[0])?, self.elements(views[1], names[1])?);
        if own != other {
            let [first, second] = names;
            return Err(invalid(format!(
                "{first:?} holds {}, but {second:?} holds another type, {}",
                own.name, other.name
            )));
        }
        Ok([first, second])
    }

    pub fn typed<T: Pod>(&self, view: ashsift_view, name: &str) -> Result<View<T>> {
        let (view, of) = self.elements(view, name)?;
        if of.is::<T>() { Ok(view.cast()?) } else { Err(wrong_type(name, of, name_of::<T>())) }
    }

    pub fn optional<T: Pod>(&self, view: ashsift_view, name: &str) -> Result<Option<View<T>>> {
        (view.id != 0).then(|| self.typed(view, name)).transpose()
    }

    pub fn words(&self, view: ashsift_view, name: &str) -> Result<View<u32>> {
        self.typed(view, name)
    }

    pub fn optional_words(&self, view: ashsift_view, name: &str) -> Result<Option<View<u32>>> {
        self.optional(view, name)
    }

    pub fn flags(&self, view: ashsift_view, name: &str) -> Result<Flags> {
        match self.entry(view.id, name)? {
            Entry::Packed(flags) => Ok(flags.clone()),
            _ => self.words(view, name).map(Flags::from),
        }
    }

    pub fn import(&self, view: ashsift_view) -> Result<Import<Untyped>> {
        match self.entry(view.id, "imported")? {
            Entry::Import(own, _) => Ok(*own),
            other => Err(other.is_not("imported", "what ashsift_graph_import gave")),
        }
    }

    pub fn parameter(&self, view: ashsift_view, name: &str) -> Result<(Parameter<Untyped>, &Type)> {
        match self.entry(view.id, name)? {
            Entry::Parameter(own, of) => Ok((*own, of)),
            other => Err(other.is_not(name, "what ashsift_graph_parameter gave")),
        }
    }

    pub fn image_import(&self, view: ashsift_image_view) -> Result<ImageImport> {
        match self.entry(view.id, "imported")? {
            Entry::Image(own) => Ok(*own),
            other => Err(other.is_not("imported", "what ashsift_graph_import_image gave")),
        }
    }

    pub fn image(&self, view: ashsift_image_view, name: &str) -> Result<ImageView> {
        match self.entry(view.id, name)? {
            Entry::Image(own) => Ok((*own).into()),
            Entry::Level(own) => Ok(*own),
            other => Err(other.is_not(name, "an image")),
        }
    }
}

impl Entry {
    pub fn is_not(&self, name: &str, wanted: &str) -> Failure {
        let own = match self {
            Self::Type(_) => "a type",
            Self::Import(..) => "an import",
            Self::Parameter(..) => "a parameter",
            Self::View(..) => "another view",
            Self::Packed(_) => "packed flags",
            Self::Image(_) => "an image",
            Self::Level(_) => "a level of an image",
            Self::Readout(_) => "a readout",
        };
        invalid(format!("{name:?} must be {wanted}, but is {own}"))
    }
}

pub(crate) fn wrong_type(name: &str, of: &Type, wanted: &str) -> Failure {
    invalid(format!("{name:?} holds {}, but must hold {wanted}", of.name))
}
