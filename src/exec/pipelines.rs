//! Gets the pipelines of a graph. Those that are new are compiled side by side.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::error::Result;
use crate::gpu::{Gpu, Pipeline};
use crate::graph::{Graph, Shader};

/// More would take the cores from a host's own threads, and gain little.
const MOST_THREADS: usize = 8;

/// By the shader's address, since a graph's nodes share their shaders.
pub(super) type Pipelines = HashMap<*const Shader, Arc<Pipeline>>;

/// Of several errors, it gives that of the shader that was added first.
pub(super) fn of(gpu: &Gpu, graph: &Graph) -> Result<Pipelines> {
    let get = |(label, shader): &(String, Arc<Shader>)| {
        let fitting = |own: Arc<Pipeline>| graph.capabilities().check_shared_bytes(own.shared_bytes).map(|()| own);
        gpu.pipeline(shader, label).and_then(fitting).map_err(|error| error.at(&format!("{}/{label}", graph.name())))
    };
    let (new, next) =
        (graph.shaders.iter().filter(|own| !gpu.has_pipeline(&own.1)).collect::<Vec<_>>(), AtomicUsize::new(0));
    let work = || {
        let claimed = std::iter::from_fn(|| new.get(next.fetch_add(1, Ordering::Relaxed)));
        // After an error, nobody starts on a later shader.
        let stop = |_: &_| next.store(new.len(), Ordering::Relaxed);
        claimed.map(|own| (Arc::as_ptr(&own.1).addr(), get(own).inspect_err(stop))).collect::<Vec<_>>()
    };
    let mut made = HashMap::new();
    if new.len() > 1 {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(new.len());
        thread::scope(|scope| {
            // If no thread can be had, this one does it all.
            let spawn = |_| {
                thread::Builder::new()
                    .name("ashsift compiler".into())
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, work)
                    .ok()
            };
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            made.extend(work());
            for helper in helpers {
                made.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
    }
    let pipeline = |own: &(String, Arc<Shader>)| {
        let address = Arc::as_ptr(&own.1);
        Ok((address, made.remove(&address.addr()).unwrap_or_else(|| get(own))?))
    };
    graph.shaders.iter().map(pipeline).collect()
}
