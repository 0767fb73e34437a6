//! A kernel's named arguments, and the checks on each.

use super::element::{Struct, Type, Word};
use super::shape::Sides;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{Access, Elements, ImageAccess, ImageView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Input,
    Output,
    Update,
}

impl Mode {
    pub fn reads(self) -> bool {
        self != Self::Output
    }

    pub fn writes(self) -> bool {
        self != Self::Input
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Touched only at the cell's own index, so it can be cut into pieces.
    Cell(Mode),
    /// Touched anywhere, so it is bound whole.
    Array(Mode),
    Parameter,
    Constant(Vec<u32>),
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub name: String,
    pub role: Role,
    /// What GLSL sees at one index, channels included.
    pub of: Type,
    /// What that takes in Rust.
    pub bytes: usize,
    /// Empty for a constant.
    pub view: Elements,
    /// An array's own.
    pub shape: Option<Sides>,
}

#[derive(Clone, Debug)]
pub(super) struct ImageArgument {
    pub name: String,
    pub view: ImageView,
    pub access: ImageAccess,
}

/// A view that is reached by address.
#[derive(Clone, Debug)]
pub(super) struct Reached {
    /// `None` if the GLSL finds the address in its data.
    pub name: Option<String>,
    pub view: Elements,
    pub access: Access,
}

/// The structs that the arguments mention, each after those that it needs.
pub(super) fn structs(arguments: &[Argument]) -> Vec<&Struct> {
    let mut structs = Vec::new();
    arguments.iter().for_each(|argument| argument.of.collect_structs(&mut structs));
    structs
}

impl Argument {
    pub fn is_written(&self) -> bool {
        matches!(self.role, Role::Cell(mode) | Role::Array(mode) if mode.writes())
    }

    pub fn is_packed(&self) -> bool {
        self.view.bits == 1
    }

    /// The view with an element for each index, unless a chunk ends within one.
    pub fn cells(&self) -> Option<Elements> {
        if self.is_packed() { Some(self.view.clone()) } else { self.view.recut(self.bytes as u64 * 8).ok() }
    }

    /// Elements of the view at one index.
    pub fn channels(&self) -> u32 {
        if self.is_packed() { 1 } else { self.of.words() / self.view.width() }
    }

    pub fn set_channels(&mut self, channels: usize) -> Result<()> {
        let problem = if matches!(self.role, Role::Constant(_)) || self.of == Type::Word(Word::Flag) {
            "flags and constants have none"
        } else if channels == 0 {
            "it needs at least 1"
        } else if channels == 1 {
            return Ok(());
        } else if self.view.limit.is_some() {
            "its GPU-side length counts single elements; cast the view to arrays before limiting it"
        } else {
            self.of = Type::Array(Box::new(self.of.clone()), channels);
            self.bytes = self.bytes.saturating_mul(channels);
            return Ok(());
        };
        Err(Error::invalid(format!("{:?} is given {channels} channels, but {problem}", self.name)))
    }

    pub fn fit(&mut self, grid: Sides, capabilities: &Capabilities) -> Result<()> {
        match (&self.role, self.shape) {
            (Role::Constant(_), _) => Ok(()),
            (Role::Parameter, _) => self.check_single(),
            (Role::Cell(_), _) => self.cut_to(grid, "the grid"),
            (Role::Array(_), Some(shape)) => {
                self.cut_to(shape, "its shape")?;
                self.check_array(capabilities)
            }
            (Role::Array(_), None) => self.check_array(capabilities),
        }
    }

    fn check_single(&self) -> Result<()> {
        let (name, len, channels) = (&self.name, self.view.len(), self.channels());
        if self.view.limit.is_some() {
            return Err(Error::invalid(format!("{name:?} is a single value, so it cannot have a GPU-side length")));
        }
        if len != channels {
            return Err(Error::invalid(format!(
                "{name:?} holds {len} elements, but a parameter is {channels}; slice it, or pass it as an array"
            )));
        }
        Ok(())
    }

    fn cut_to(&mut self, shape: Sides, what: &str) -> Result<()> {
        let (len, channels) = (self.view.len(), self.channels());
        let needed = u64::from(shape.cells) * u64::from(channels);
        if u64::from(len) < needed {
            let each = if channels > 1 { format!(" with {channels} channels") } else { String::new() };
            return Err(Error::invalid(format!(
                "{:?} holds {len} elements, but {what} of {shape}{each} needs {needed}",
                self.name
            )));
        }
        self.view = Elements { limit: self.view.limit, ..self.view.part(0, needed as u32) };
        Ok(())
    }

    fn check_array(&self, capabilities: &Capabilities) -> Result<()> {
        let (name, len, channels) = (&self.name, self.view.len(), self.channels());
        if !len.is_multiple_of(channels) {
            return Err(Error::invalid(format!(
                "{name:?} holds {len} elements, which is no multiple of its {channels} channels"
            )));
        }
        let bytes = u64::from(len) * self.view.bits / 8;
        let limit = capabilities.array_bytes();
        if bytes > limit {
            return Err(Error::too_large(format!(
                "{name:?} takes {bytes} bytes, but an array must fit one descriptor, which reaches {limit}; \
                 only arguments at the cell's own index can be larger"
            )));
        }
        Ok(())
    }
}
