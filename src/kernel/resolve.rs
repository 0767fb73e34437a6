//! Applies a kernel's options to its arguments, and checks their names against each other.

use super::argument::{Argument, Role, structs};
use super::arrays;
use super::grid::Kernel;
use super::names::{self, Namespace};
use super::shape::Sides;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};

/// The functions of GLSL that would win over an array's accessor for a signed index, with no error.
const TAKE_AN_INT: [&str; 3] = ["abs", "sign", "intBitsToFloat"];

/// The kernel's arguments with their channels and shapes, and each view cut to what is used of it.
pub(super) fn arguments(kernel: &Kernel, grid: Sides, capabilities: &Capabilities) -> Result<Vec<Argument>> {
    let mut arguments = kernel.arguments.clone();
    check_names(&arguments)?;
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
    if !arguments.iter().any(Argument::is_written) {
        return Err(Error::invalid("the kernel writes nothing; give it an output"));
    }
    Ok(arguments)
}

fn check_names(arguments: &[Argument]) -> Result<()> {
    let mut namespace = Namespace::new();
    structs(arguments).iter().try_for_each(|of| namespace.claim(&of.name, "a struct"))?;
    for Argument { name, role, .. } in arguments {
        names::check_identifier(name, "an argument")?;
        namespace.claim(name, "an argument")?;
        if let Role::Array(mode) = role {
            if TAKE_AN_INT.contains(&name.as_str()) {
                return Err(Error::invalid(format!(
                    "{name}(i) would call GLSL's function of that name; rename the array"
                )));
            }
            let what = format!("an accessor of {name:?}");
            arrays::suffixes(*mode).try_for_each(|suffix| namespace.claim(&format!("{name}_{suffix}"), &what))?;
        }
    }
    Ok(())
}

/// Finds the argument that each option names.
fn options<T: Copy>(what: &str, options: &[(String, T)], arguments: &[Argument]) -> Result<Vec<(usize, T)>> {
    let mut found: Vec<(usize, T)> = Vec::new();
    for (name, value) in options {
        let Some(index) = arguments.iter().position(|argument| argument.name == *name) else {
            return Err(Error::invalid(format!("{name:?} is given {what}, but no argument has that name")));
        };
        if found.iter().any(|earlier| earlier.0 == index) {
            return Err(Error::invalid(format!("{name:?} is given {what} twice")));
        }
        found.push((index, *value));
    }
    Ok(found)
}
