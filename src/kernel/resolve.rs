//! Applies a kernel's options to its arguments, and checks their names against each other.

use super::argument::{Argument, Role, structs};
use super::debug_calls;
use super::element::Element;
use super::grid::Kernel;
use super::names::{self, Namespace};
use super::shape::Sides;
use super::{arrays, blocks, group_frame, images};
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{ImageAccess, Untyped};

/// The functions of GLSL that would win over an array's accessor for a signed index, with no error.
const TAKE_AN_INT: [&str; 3] = ["abs", "sign", "intBitsToFloat"];

/// And those that would for an image's coordinates and level.
const TAKE_A_LEVEL: [&str; 2] = ["min", "max"];

/// They are push constants, beside the grid's.
const MAX_ADDRESSES: usize = 7;

/// The kernel's arguments, with the types that the untyped ones were given.
pub(super) fn typed(kernel: &Kernel) -> Result<Vec<Argument>> {
    let (mut arguments, untyped) = (kernel.arguments.clone(), Untyped::glsl_type().0);
    for (argument, of) in options("a type", &kernel.types, &arguments)? {
        let Argument { name, of: own, .. } = &mut arguments[argument];
        if *own != untyped {
            return Err(Error::invalid(format!("{name:?} is given a type, but is no untyped view")));
        }
        *own = of.0;
    }
    match arguments.iter().find(|own| own.of == untyped) {
        Some(own) => {
            Err(Error::invalid(format!("{:?} is untyped; say what GLSL sees of it with element_type", own.name)))
        }
        None => Ok(arguments),
    }
}

/// The kernel's arguments with their channels and shapes, and each view cut to what is used of it.
pub(super) fn arguments(kernel: &Kernel, grid: Sides, capabilities: &Capabilities) -> Result<Vec<Argument>> {
    let mut arguments = kernel.arguments.clone();
    check_names(kernel)?;
    for (argument, channels) in options("channels", &kernel.channels, &arguments)? {
        arguments[argument].set_channels(channels)?;
    }
    for (argument, shape) in options("a shape", &kernel.shapes, &arguments)? {
        let Argument { name, role, shape: own, .. } = &mut arguments[argument];
        if !matches!(role, Role::Array(_)) {
            return Err(Error::invalid(format!("{name:?} is given a shape, but only an array can have one")));
        }
        *own = Some(shape.sides(&format!("the shape of {name:?}"))?);
    }
    for argument in &mut arguments {
        argument.of.check(&argument.name, argument.bytes)?;
        argument.fit(grid, capabilities)?;
    }
    for image in kernel.images.iter().filter(|image| matches!(image.access, ImageAccess::Stored(_))) {
        image.view.check_stored(&image.name)?;
    }
    let addresses = kernel.reached.iter().filter(|own| own.name.is_some()).count();
    if addresses > MAX_ADDRESSES {
        return Err(Error::too_large(format!(
            "the kernel is given {addresses} addresses, but takes {MAX_ADDRESSES}; pass further ones in a parameter, with also_reads or also_writes"
        )));
    }
    if !kernel.writes_elsewhere()
        && !arguments.iter().any(Argument::is_written)
        && debug_calls::names_in(kernel).is_empty()
    {
        return Err(Error::invalid("the kernel writes nothing; give it an output"));
    }
    Ok(arguments)
}

fn check_names(kernel: &Kernel) -> Result<()> {
    let mut namespace = Namespace::new();
    structs(&kernel.arguments).iter().try_for_each(|of| namespace.claim(&of.name, "a struct"))?;
    if kernel.workgroup.is_some() {
        let mut provided = group_frame::VARIABLES.iter().map(|row| row.0).chain(["group_size"]);
        provided.try_for_each(|name| namespace.claim(name, "something that every workgroup kernel has"))?;
    }
    let mut claim = |name: &str, is_taken: bool, suffixes: Vec<&str>| {
        names::check_identifier(name, "an argument")?;
        namespace.claim(name, "an argument")?;
        if kernel.workgroup.is_some() && name.starts_with(blocks::PREFIX) {
            return Err(Error::invalid(format!(
                "the name {name:?} starts with {:?}, which is reserved",
                blocks::PREFIX
            )));
        }
        if is_taken {
            return Err(Error::invalid(format!(
                "{name}(i) would call GLSL's function of that name; rename the array or image"
            )));
        }
        let what = format!("an accessor of {name:?}");
        suffixes.into_iter().try_for_each(|suffix| namespace.claim(&format!("{name}_{suffix}"), &what))
    };
    for Argument { name, role, .. } in &kernel.arguments {
        match role {
            Role::Array(mode) => claim(name, TAKE_AN_INT.contains(&name.as_str()), arrays::suffixes(*mode).collect()),
            _ => claim(name, false, Vec::new()),
        }?;
    }
    for image in &kernel.images {
        let is_taken = TAKE_AN_INT.iter().chain(&TAKE_A_LEVEL).any(|own| *own == image.name);
        claim(&image.name, is_taken, images::suffixes(image.access))?;
    }
    kernel.reached.iter().filter_map(|own| own.name.as_deref()).try_for_each(|name| claim(name, false, vec!["len"]))
}

/// Finds the argument that each option names.
fn options<T: Clone>(what: &str, options: &[(String, T)], arguments: &[Argument]) -> Result<Vec<(usize, T)>> {
    let mut found: Vec<(usize, T)> = Vec::new();
    for (name, value) in options {
        let Some(index) = arguments.iter().position(|argument| argument.name == *name) else {
            return Err(Error::invalid(format!("{name:?} is given {what}, but no argument has that name")));
        };
        if found.iter().any(|earlier| earlier.0 == index) {
            return Err(Error::invalid(format!("{name:?} is given {what} twice")));
        }
        found.push((index, value.clone()));
    }
    Ok(found)
}
