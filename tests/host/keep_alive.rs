//! What a host hands over to be kept until ashsift is done with the device.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use ashsift::raw::DeviceOptions;

use crate::host::with_host;
use crate::vulkan::Heap;
use crate::work::{Arena, Sift};

/// When dropped, it tells how many allocations the heap has.
struct Witness(Arc<Heap>, Sender<usize>);

impl Drop for Witness {
    fn drop(&mut self) {
        self.1.send(self.0.lock().generate_report().allocations.len()).unwrap();
    }
}

#[test]
fn each_owner_is_dropped_with_the_last_object_and_after_its_memory() {
    with_host(|host| {
        let (heap, arena, (tell, told)) = (&host.context.heap, Arena::new(host, 1), channel());
        let hosts_own = heap.lock().generate_report().allocations.len();
        let witness = || Witness(heap.clone(), tell.clone());
        let options = DeviceOptions::new().allocator(heap.clone()).keep_alive(witness()).keep_alive(witness());
        let mut job = Sift::new(&host.gpu(options)).job(&arena);
        host.run(&mut job);
        assert!(told.try_recv().is_err() && !host.lent_allocations().is_empty());
        drop(job);
        assert_eq!(told.try_iter().collect::<Vec<_>>(), [hosts_own; 2]);
    });
}

#[test]
fn an_owner_is_dropped_if_the_device_is_refused() {
    with_host(|host| {
        let owner = Arc::new(());
        assert!(host.lend(99, DeviceOptions::new().keep_alive(owner.clone())).is_err());
        assert_eq!(Arc::strong_count(&owner), 1);
    });
}
