//! [`Bundle`].

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Gpu;
use super::generated::{to_spirv, with_deep_stack};
use crate::capabilities::Capabilities;
use crate::error::{Error, Result};
use crate::graph::{Code, Glsl, Graph};
use crate::tuning::{DeviceKind, Tuning};

/// Then come the version, each module after its source, and a checksum. All but that have their length first.
const MAGIC: &[u8] = b"ashsift bundle\n";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Kernels that were compiled ahead of time, so that a program can run them without the `shaderc` feature.
///
/// A build script makes it, with no device. The program then gives it to [`Gpu::with_bundle`].
///
/// ```
/// # #[cfg(feature = "shaderc")] {
/// use ashsift::{Bundle, Capabilities, Gpu, Graph, Kernel, Program};
///
/// fn ramp(capabilities: Capabilities, len: usize) -> ashsift::Result<Graph> {
///     let mut graph = Graph::new("ramp", capabilities);
///     let values = graph.import::<u32>("values", len)?;
///     graph.add(Kernel::new("count", len, "value = index;").output("value", values))?;
///     Ok(graph)
/// }
///
/// // In build.rs. Any length will do.
/// let bytes = Bundle::new().add(|capabilities| ramp(capabilities, 1))?.to_bytes();
///
/// // In the program.
/// let gpu = Gpu::headless()?.with_bundle(Bundle::from_bytes(&bytes)?);
/// Program::new(&gpu, ramp(gpu.capabilities(), 1_000_000)?)?;
/// assert_eq!(gpu.stats().shaders_compiled, 0);
/// # }
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Bundle {
    /// By all the text that each was compiled from.
    modules: BTreeMap<Vec<u8>, Arc<[u32]>>,
}

impl Bundle {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles the kernels of the graph that `build` makes. It is called once for each kind of device, and must
    /// pass on the capabilities that it is given.
    ///
    /// # Errors
    /// If `build` fails, a kernel does not compile, the graph computes a table, or the `shaderc` feature is off.
    /// Nothing is added then.
    pub fn add<E: From<Error>>(
        &mut self,
        mut build: impl FnMut(Capabilities) -> Result<Graph, E>,
    ) -> Result<&mut Self, E> {
        let mut modules = BTreeMap::new();
        for capabilities in kinds_of_device() {
            let graph = build(capabilities)?;
            if graph.capabilities().tuning().grid != capabilities.tuning().grid
                || graph.capabilities().cuts_loops != capabilities.cuts_loops
            {
                return Err(Error::invalid("the graph must be built for the capabilities that Bundle::add passes")
                    .at(graph.name())
                    .into());
            }
            for (label, shader) in &graph.shaders {
                let Code::Glsl(glsl) = &shader.code else { continue };
                let at = |error: Error| error.at(&format!("{}/{label}", graph.name()));
                if !glsl.is_kernel() {
                    return Err(at(Error::invalid(
                        "a bundle holds only kernels; tables need the `shaderc` feature at run time",
                    ))
                    .into());
                }
                let key = key_of(glsl);
                if !self.modules.contains_key(&key) && !modules.contains_key(&key) {
                    modules.insert(key, with_deep_stack(|| to_spirv(glsl)).map_err(at)?);
                }
            }
        }
        self.modules.append(&mut modules);
        Ok(self)
    }

    /// What to write to a file and include in the program. Only this version of ashsift reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        append(&mut bytes, VERSION.as_bytes());
        for (key, words) in &self.modules {
            append(&mut bytes, key);
            append(&mut bytes, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        }
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. Like GLSL, a bundle is trusted code.
    ///
    /// # Errors
    /// If it is no bundle, is damaged, or was made by another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged =
            || Error::invalid(format!("the bundle of {} bytes is cut short or damaged; build it again", bytes.len()));
        let mut rest =
            bytes.strip_prefix(MAGIC).ok_or_else(|| Error::invalid("these bytes are no bundle of kernels"))?;
        let version = String::from_utf8_lossy(take(&mut rest).ok_or_else(damaged)?);
        if version != VERSION {
            return Err(Error::invalid(format!(
                "the bundle was made by ashsift {version:.40}, and this is {VERSION}; build it again"
            )));
        }
        let (mut rest, sum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if *sum != checksum(&bytes[..bytes.len() - sum.len()]) {
            return Err(damaged());
        }
        let mut modules = BTreeMap::new();
        while !rest.is_empty() {
            let (key, code) = take(&mut rest).zip(take(&mut rest)).ok_or_else(damaged)?;
            modules.insert(key.to_vec(), code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
        }
        Ok(Self { modules })
    }

    /// The module of the kernel that `place` names.
    pub(super) fn find(&self, glsl: &Glsl, place: &str) -> Result<Arc<[u32]>> {
        self.modules.get(&key_of(glsl)).cloned().ok_or_else(|| {
            Error::unsupported(format!(
                "the bundle lacks the kernel {place:?}; give Bundle::add a graph that has it, with the same text and \
                 arguments, and build this one for Gpu::capabilities"
            ))
        })
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle").field("modules", &self.modules.len()).finish()
    }
}

impl Gpu {
    /// Another handle to the same device, which takes every kernel from `bundle`. One that is not there is an error even
    /// with the `shaderc` feature, so that your tests see it. Build graphs for the new handle's capabilities.
    #[must_use]
    pub fn with_bundle(&self, bundle: Bundle) -> Self {
        Self { capabilities: Arc::new(self.capabilities.for_bundles()), bundle: Some(Arc::new(bundle)), ..self.clone() }
    }
}

/// A GPU, a CPU driver, and the floor, with limits that let any real size through.
fn kinds_of_device() -> [Capabilities; 4] {
    let floor = Capabilities::floor();
    let large = Capabilities {
        descriptor_bytes: u32::MAX.into(),
        buffer_bytes: 1 << 40,
        invocations: 1024,
        sampled_images: u32::MAX,
        storage_images: u32::MAX,
        ..floor
    };
    [
        Capabilities { cuts_loops: false, tuning: Tuning::of(DeviceKind::Desktop), ..large },
        Capabilities { tuning: Tuning::of(DeviceKind::Software), ..large },
        Capabilities { tuning: Tuning::of_swiftshader(), ..large },
        large,
    ]
    .map(Capabilities::for_bundles)
}

fn key_of(glsl: &Glsl) -> Vec<u8> {
    let mut key = Vec::new();
    glsl.files
        .iter()
        .flat_map(|(name, text)| [name, text])
        .chain([&glsl.source])
        .for_each(|text| append(&mut key, text.as_bytes()));
    key
}

fn append(bytes: &mut Vec<u8>, part: &[u8]) {
    bytes.extend((part.len() as u32).to_le_bytes());
    bytes.extend(part);
}

fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, rest) = bytes.split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
    *bytes = rest;
    Some(part)
}

/// FNV-1a. The standard library's hash may change between compilers.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325u64, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        .to_le_bytes()
}
