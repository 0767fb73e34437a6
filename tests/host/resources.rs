//! A host's own images and commands inside a graph, and scratch that its jobs share.

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use ashsift::raw::{DeviceOptions, HostImage, Pass, Recording};
use ashsift::{BufferUsage, Capabilities, Gpu, Graph, ImageFormat, ImageImport, ImageInfo, Import, Program, Reduce};
use ashsift::{SharedScratch, SpirvKernel, Use, View};

use crate::heap::{self, usage_of};
use crate::host::{Host, recording, span, with_host};
use crate::spy::Disguise;
use crate::support::assert_refused;
use crate::vulkan::{Image, image_info};
use crate::work::{Arena, Relay, Sift};

fn pass(record: impl Fn(&Recording<'_>) + Send + Sync + 'static) -> Pass {
    // SAFETY: the tests' commands are valid and do what is stated, which validation checks.
    unsafe { Pass::new("own", record) }
}

fn image(host: &Host, usage: Usage) -> Image<'_> {
    let info = image_info(vk::Format::R8G8B8A8_UNORM, vk::Extent2D { width: 4, height: 2 }, usage).mip_levels(2);
    Image::new(&host.context, info).and_then(|image| image.into_general(&host.context)).unwrap()
}

fn lent(image: &Image<'_>, layout: Layout) -> HostImage {
    // SAFETY: the tests keep their images until their work has ended.
    unsafe { HostImage::new(image.handle(), &image.info, layout, image.view()) }
}

/// A shader paints the first texel of level 1, a raw pass copies that level to scratch, and Reduce adds it up.
fn painting(host: &Host, gpu: &Gpu) -> (Program, ImageImport, Import<u32>) {
    let mut graph = Graph::new("paint", gpu.capabilities());
    let canvas =
        graph.import_image("canvas", ImageInfo::new_2d(ImageFormat::Rgba8Unorm, [4, 2]).with_levels(2)).unwrap();
    let (level, sum) = (canvas.level(1).unwrap(), graph.import::<u32>("sum", 1).unwrap());
    let texels = graph.transient::<u32>("texels", 2).unwrap();
    let clear = pass(|recording| {
        let levels =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(2).layer_count(1);
        // SAFETY: see `pass`.
        unsafe {
            recording.device.cmd_clear_color_image(
                recording.commands,
                recording.images[0].0,
                Layout::GENERAL,
                &Default::default(),
                &[levels],
            )
        };
    });
    // The spy allows only global barriers.
    let device = ash::Device::clone(&host.context.device);
    let copy = pass(move |recording| {
        let (target, (image, bound)) = (recording.buffers[0], recording.images[0]);
        let level =
            vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(1).layer_count(1);
        let region = vk::BufferImageCopy::default().buffer_offset(target.offset).image_subresource(level);
        let region = region.image_extent(vk::Extent3D { width: 2, height: 1, depth: 1 });
        let (Recording { commands, .. }, stage, source) =
            (*recording, vk::PipelineStageFlags::TRANSFER, Layout::TRANSFER_SRC_OPTIMAL);
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(level.aspect_mask)
            .base_mip_level(1)
            .level_count(1)
            .layer_count(1);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(range)
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::TRANSFER_READ);
        // SAFETY: see `pass`.
        unsafe {
            let change = |from, to| {
                device.cmd_pipeline_barrier(
                    commands,
                    stage,
                    stage,
                    Default::default(),
                    &[],
                    &[],
                    &[barrier.old_layout(from).new_layout(to)],
                )
            };
            change(bound.image_layout, source);
            device.cmd_copy_image_to_buffer(commands, image, source, target.buffer, &[region]);
            change(source, bound.image_layout);
        }
    });
    graph.add(clear.image(canvas, Use::TRANSFER_WRITE)).unwrap();
    // SAFETY: glslc made it, and it stores one texel.
    graph
        .add(
            unsafe { SpirvKernel::new("paint", include_bytes!("../kernels/shaders/paint.spv"), [1; 3]) }
                .output_image(0, 0, level),
        )
        .unwrap();
    graph
        .add(copy.buffer(&texels, Use::TRANSFER_WRITE).image(level, Use::TRANSFER_READ | Use::TRANSFER_WRITE))
        .unwrap();
    graph.add(Reduce::sum(texels, sum)).unwrap();
    (Program::new(gpu, graph).unwrap(), canvas, sum)
}

const PAINTED: Usage =
    Usage::from_raw(Usage::STORAGE.as_raw() | Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw());

#[test]
fn raw_passes_and_a_shader_take_turns_on_a_hosts_image_and_nothing_is_allocated() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new());
        let (program, canvas, sum) = painting(host, &gpu);
        let (images, mut commands) = ([(); 2].map(|()| image(host, PAINTED)), host.commands());
        let mut job = SharedScratch::new(&gpu, [&program]).unwrap().timed_job(&program).unwrap();
        for image in images.iter().cycle().take(3) {
            let (result, levels) = (host.buffer(&[0u32]), image.level_views());
            let usage = usage_of(|| {
                job.bind_image(canvas, lent(image, Layout::GENERAL).with_levels(&levels))
                    .unwrap()
                    .bind(sum, span(&result, 0))
                    .unwrap();
                // Twice, so that each run's first use meets the last of the one before.
                commands
                    .record(Default::default(), |own| recording(&mut job)(own).and(recording(&mut job)(own)))
                    .unwrap();
            });
            commands.submit(1).and_then(|()| commands.wait()).unwrap();
            assert_eq!((usage, result.read::<u32>(0, 1)), (heap::Usage::default(), vec![u32::MAX]));
        }
    });
}

#[test]
fn a_hosts_image_is_refused_for_its_usage_layout_views_or_format() {
    with_host(|host| {
        let (program, canvas, _) = painting(host, &host.gpu(DeviceOptions::new()));
        let (mut job, right, plain) = (program.job().unwrap(), image(host, PAINTED), image(host, Usage::STORAGE));
        let whole = |image, layout| lent(image, layout).with_levels(&Image::level_views(image));
        let cases: [(HostImage, &[&str]); 4] = [
            (whole(&plain, Layout::GENERAL), &["paint", "\"canvas\"", "TRANSFER_SRC | TRANSFER_DST"]),
            (whole(&right, Layout::SHADER_READ_ONLY_OPTIMAL), &["SHADER_READ_ONLY_OPTIMAL", "GENERAL"]),
            (lent(&right, Layout::GENERAL), &["no view of level 1"]),
            (whole(&right, Layout::GENERAL).with_format(vk::Format::R8G8B8A8_SRGB), &["Rgba8Srgb", "Rgba8Unorm"]),
        ];
        cases.into_iter().for_each(|(image, parts)| assert_refused(job.bind_image(canvas, image), parts));
        let lending = host.gpu(host.queue().allocator(host.context.heap.clone()));
        assert_refused(lending.image(canvas.info()), &["lent allocator"]);
    });
}

#[test]
fn a_raw_pass_is_recorded_for_each_submission_and_must_state_what_can_be_given() {
    with_host(|host| {
        let gpu = host.gpu(host.queue());
        let mut graph = Graph::new("test", gpu.capabilities());
        let (words, count) = (graph.import::<u32>("words", 8).unwrap(), graph.parameter::<u32>("count").unwrap());
        let (idle, part) = (|| pass(|_| {}), |at: usize| words.slice(at..at + 2).unwrap());
        let cases: [(Pass, &[&str]); 5] = [
            (idle().buffer(words, Use::ANY), &["test/own", "\"buffer 0\"", "host"]),
            (idle().buffer(View::concat([part(0), part(4)]).unwrap(), Use::TRANSFER_READ), &["2 chunks"]),
            (idle().buffer(words, Use::VERTEX_INPUT).buffer(part(0), Use::DEVICE_WRITE), &["overlaps"]),
            (idle().buffer(count, Use::TRANSFER_WRITE), &["read-only"]),
            (idle().buffer(words.limited_by(count).unwrap(), Use::COMPUTE), &["View::limit"]),
        ];
        cases.into_iter().for_each(|(pass, parts)| assert_refused(graph.add(pass), parts));

        let calls = std::sync::atomic::AtomicU32::new(1);
        let fill = pass(move |recording| {
            let (own, value) = (recording.buffers[0], calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
            // SAFETY: see `pass`.
            unsafe { recording.device.cmd_fill_buffer(recording.commands, own.buffer, own.offset, own.bytes, value) };
        });
        graph.add(fill.buffer(part(3), Use::TRANSFER_WRITE)).unwrap();
        let (program, buffer) = (Program::new(&gpu, graph).unwrap(), gpu.buffer(9).unwrap());
        assert_eq!(program.plan().usage(words), BufferUsage::TRANSFER_TARGET);
        let mut job = program.job().unwrap();
        job.bind(words, &buffer.slice(1..).unwrap()).unwrap().run().and_then(|()| job.run()).unwrap();
        assert_eq!(buffer.read().unwrap(), [0, 0, 0, 0, 2, 2, 0, 0, 0]);
    });
}

#[test]
fn a_raw_pass_that_draws_is_refused_on_a_queue_that_cannot() {
    with_host(|host| {
        let mut graph = Graph::new("test", Capabilities::floor());
        let words = graph.transient::<u32>("words", 8).unwrap();
        graph.add(pass(|_| {}).buffer(words, Use::VERTEX_INPUT)).unwrap();
        host.spy.disguise(Disguise {
            families: Some(|family| family.queue_flags &= !vk::QueueFlags::GRAPHICS),
            ..Default::default()
        });
        assert_refused(
            Program::new(&host.gpu(DeviceOptions::new()), graph),
            &["test/own", "vertex input", "cannot draw"],
        );
    });
}

#[test]
fn jobs_of_different_programs_share_one_pool_within_one_command_buffer() {
    with_host(|host| {
        let gpu = host.gpu(DeviceOptions::new().allocator(host.context.heap.clone()));
        let (sift, relay, (painter, canvas, sum)) = (Sift::new(&gpu), Relay::new(&gpu).unwrap(), painting(host, &gpu));
        assert_refused(
            SharedScratch::new(&gpu, [&relay.program]).unwrap().job(&sift.program),
            &["sift", "the pool has 16"],
        );
        assert_refused(SharedScratch::new(&gpu, [&sift.program]).unwrap().job(&painter), &["paint", "transfer write"]);
        assert_refused(SharedScratch::new(&host.gpu(DeviceOptions::new()), [&painter]), &["different Gpus"]);

        let pool = SharedScratch::new(&gpu, [&relay.program, &sift.program, &painter]).unwrap();
        assert_eq!(pool.bytes(), sift.program.plan().scratch_bytes());
        let mut jobs =
            [&sift.program, &painter, &sift.program, &sift.program].map(|program| pool.job(program).unwrap());
        drop(pool);
        assert_eq!(host.lent_allocations().iter().filter(|name| name.contains("scratch")).count(), 1);

        let (arenas, image, result) =
            ([0, 2, 3].map(|seed| Arena::new(host, seed)), image(host, PAINTED), host.buffer(&[0u32]));
        [0, 2, 3].into_iter().zip(&arenas).for_each(|(nth, arena)| sift.bind(&mut jobs[nth], arena, 60_000 + nth));
        jobs[1]
            .bind_image(canvas, lent(&image, Layout::GENERAL).with_levels(&image.level_views()))
            .unwrap()
            .bind(sum, span(&result, 0))
            .unwrap();
        host.commands().run(|commands| jobs.iter_mut().try_for_each(|job| recording(job)(commands))).unwrap();
        [0, 2, 3].into_iter().zip(&arenas).for_each(|(nth, arena)| arena.assert_sifted(60_000 + nth));
        assert_eq!(result.read::<u32>(0, 1), [u32::MAX]);
    });
}
