//! Tables as a part of a user's graph.

use ash::vk;
use ashsift::raw::DeviceOptions;
use ashsift::table::{ElementType, Format, Layout};
use ashsift::{DrawIndirectCommand, Error, Gpu, Graph, Job, Program, Reduce, Table};

use super::with_each_tuning;
use crate::support::rig::{Cut, POISON, Rig};
use crate::support::{assert_refused, assert_same, random_words, with_gpu};

fn cut(at: &[usize], misalignment: usize) -> Cut {
    Cut { at: at.to_vec(), misalignment, separate_imports: true }
}

#[test]
fn chunked_views_are_read_and_written_and_nothing_else_is_touched() {
    with_each_tuning(|gpu| {
        let rows: Vec<[u32; 3]> = bytemuck::pod_collect_to_vec(&random_words(1, 3 * 5000));
        let mut rig = Rig::new(gpu);
        let input = rig.input("input", &rows, &cut(&[1, 1, 1234], 1));
        let pairs = Table::new(&input, Layout::new(Format::of::<[u32; 2]>()).byte_offset(4).byte_stride(12)).unwrap();
        let whole = Table::from_view(&input);

        let sums = rig.output::<[u32; 3]>("sums", 5003, &cut(&[77, 4000], 3));
        rig.graph.add((&whole + &pairs).write_to(sums)).unwrap();
        let add = |&[a, b, c]: &[u32; 3]| [a.wrapping_add(b), b.wrapping_add(c), c];
        rig.expect("sums", &rows.iter().map(add).collect::<Vec<_>>());

        let (kept, count) =
            (rig.output::<[u32; 3]>("kept", 5000, &cut(&[100], 2)), rig.output("count", 1, &Cut::WHOLE));
        rig.graph.add(whole.filter(&pairs.swizzle(&[0]).lt(1u32 << 30)).write_to(kept).with_count(count)).unwrap();
        let want: Vec<_> = rows.iter().copied().filter(|row| row[1] < 1 << 30).collect();
        rig.expect("kept", &want);
        rig.expect("count", &[want.len() as u32]);

        let (ends, two) = (rig.output::<u32>("ends", 4, &cut(&[2], 1)), rig.output("two", 1, &Cut::WHOLE));
        rig.graph.add(pairs.gather(Table::from_rows(&[4999, 0])).write_to(ends).with_count(two)).unwrap();
        rig.expect("ends", &[&rows[4999][1..], &rows[0][1..]].concat());
        rig.expect("two", &[2]);
        rig.run();
    });
}

#[test]
fn narrow_rows_leave_the_other_bytes_of_their_words_alone() {
    with_each_tuning(|gpu| {
        let (len, mut rig) = (2999, Rig::new(gpu));
        let values = random_words(2, len);
        let x = Table::from_view(rig.input("input", &values, &cut(&[5, 2002], 0)));
        let bytes = (&x + [0, 1, 2]).cast(ElementType::U8);
        for (name, offset, stride) in [("packed", 0, 3), ("shifted", 1, 3), ("strided", 2, 5)] {
            let mut want = vec![POISON; len * 2];
            for (row, value) in values.iter().enumerate() {
                let place = &mut bytemuck::cast_slice_mut(&mut want)[offset + row * stride..][..3];
                place.copy_from_slice(&[0, 1, 2].map(|lane| (*value as u8).wrapping_add(lane)));
            }
            let target = rig.output::<u32>(name, want.len(), &cut(&[], 1));
            let write = if offset == 0 { bytes.write_to(target) } else { bytes.write_strided(target, offset, stride) };
            rig.graph.add(write).unwrap();
            rig.expect(name, &want);
        }
        rig.run();
    });
}

#[test]
fn a_views_gpu_side_length_limits_the_expression() {
    with_each_tuning(|gpu| {
        for live in [0, 1501, 9000] {
            let (values, len, mut rig) = ((0..8000).collect::<Vec<i32>>(), live.min(8000), Rig::new(gpu));
            let (input, limit) =
                (rig.input("input", &values, &Cut::WHOLE), rig.input("limit", &[live as u32], &Cut::WHOLE));
            let x = Table::from_view(input.limited_by(&limit).unwrap()) + Table::sequence(8000);
            let (rows, count) = (rig.output::<i32>("rows", 8000, &Cut::WHOLE), rig.output("count", 1, &Cut::WHOLE));
            let (sum, ids) = (rig.output::<i32>("sum", 1, &Cut::WHOLE), rig.output::<i32>("ids", 8000, &Cut::WHOLE));
            rig.graph.add(x.write_to(rows).with_count(count)).unwrap();
            rig.graph.add(x.filter(&Table::sequence(8000).ge(1000)).sum().write_to(sum)).unwrap();
            rig.graph.add(Table::sequence(8000).write_to(ids.limited_by(&limit).unwrap())).unwrap();

            let doubled: Vec<_> = values[..len].iter().map(|value| value * 2).collect();
            rig.expect("rows", &doubled);
            rig.expect("count", &[len as u32]);
            rig.expect("sum", &[doubled.iter().skip(1000).sum::<i32>()]);
            rig.expect("ids", &values[..len]);
            rig.run();
        }
    });
}

#[test]
fn an_evaluated_table_binds_to_an_import_read_only_and_without_a_copy() {
    with_gpu(|gpu| {
        let x = Table::sequence(10);
        let vector = x.filter(&x.gt(6)).evaluate(gpu).unwrap();
        let (rows, result) = (vector.buffer::<i32>().unwrap(), gpu.buffer::<i32>(1).unwrap());
        assert_eq!(rows.raw_handle(), vector.chunks()[0].raw_handle());

        let mut graph = Graph::new("test", gpu.capabilities());
        let (input, count) = (graph.import::<i32>("input", 10).unwrap(), graph.import("count", 1).unwrap());
        let sum = graph.import::<i32>("sum", 1).unwrap();
        graph.add(Reduce::sum(input.limited_by(count).unwrap(), sum)).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        assert_refused(job.bind(sum, &rows), &["read-only"]);
        assert_refused(rows.write(&[1]), &["read-only"]);
        job.bind(input, &rows).unwrap().bind(count, vector.count().unwrap()).unwrap().bind(sum, &result).unwrap();
        job.run().unwrap();
        assert_eq!(result.read().unwrap(), [24]);

        assert_refused(Table::from_view(input).abs().evaluate(gpu), &["stands on a graph's view"]);
    });
}

/// Records the job into a command buffer of the test's own, and submits that to the lender's queue.
fn run_as_host(lender: &Gpu, job: &mut Job) {
    let handles = lender.raw_handles();
    let (device, queue) = (handles.device, handles.queue.unwrap().lock().unwrap());
    // SAFETY: all is of one device, the queue is locked, and it is idle before the pool is destroyed.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family);
        let pool = device.create_command_pool(&info, None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).unwrap();
        device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()).unwrap();
        job.record(commands[0]).unwrap();
        device.end_command_buffer(commands[0]).unwrap();
        device
            .queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())
            .unwrap();
        device.queue_wait_idle(*queue).unwrap();
        device.destroy_command_pool(pool, None);
    }
}

#[test]
fn a_host_records_an_expression_every_frame_on_a_borrowed_device_with_no_queue() {
    const LEN: usize = 3000;
    with_gpu(|lender| {
        let raw = lender.raw_handles();
        // SAFETY: the handles belong together, and the lender outlives the borrower.
        let gpu = unsafe {
            Gpu::from_raw(raw.instance, raw.physical_device, raw.device, raw.queue_family, DeviceOptions::new())
        };
        let gpu = gpu.unwrap().with_capabilities(lender.capabilities()).unwrap();

        let mut graph = Graph::new("frame", gpu.capabilities());
        let (instances, visible) =
            (graph.import::<[f32; 4]>("instances", LEN).unwrap(), graph.import("visible", LEN).unwrap());
        let (eye, draw) =
            (graph.parameter::<[f32; 3]>("eye").unwrap(), graph.import::<DrawIndirectCommand>("draw", 1).unwrap());
        let positions = Table::new(instances, Layout::new(Format::of::<[f32; 3]>()).byte_stride(16)).unwrap();
        let kinds = Table::from_view(instances).swizzle(&[3]);
        let lifts = Table::from_rows(&[0.0f32, 10.0]).gather(kinds)
            * Table::from_buffer(&gpu.upload(&[[0, 1, 0]]).unwrap()).broadcast();
        let relative = positions + lifts - Table::from_parameter(eye);
        let ahead = relative.filter(&relative.swizzle(&[0]).gt(0));
        graph.add(ahead.write_to::<[f32; 3]>(visible).with_count(draw.view().instance_count().unwrap())).unwrap();

        let mut job = Program::new(&gpu, graph).unwrap().job().unwrap();
        let scene = |seed| {
            random_words(seed, LEN).iter().map(|word| [word % 100, 1, 2, word >> 31].map(|part| part as f32)).collect()
        };
        let scenes: [Vec<_>; 2] = [scene(1), scene(2)];
        let inputs = scenes.each_ref().map(|scene| gpu.upload(scene).unwrap());
        let (output, command) = (gpu.buffer(LEN).unwrap(), gpu.buffer(1).unwrap());
        job.bind(visible, &output).unwrap().bind(draw, &command).unwrap();
        let before = gpu.stats();
        for (frame, x) in [10.0, 90.0, 200.0, 50.0].into_iter().enumerate() {
            job.bind(instances, &inputs[frame % 2]).unwrap().set(eye, &[x, 0.0, 1.0]).unwrap();
            run_as_host(lender, &mut job);
            let seen = scenes[frame % 2].iter().filter(|instance| instance[0] > x);
            let want: Vec<_> = seen.map(|instance| [instance[0] - x, 1.0 + 10.0 * instance[3], 1.0]).collect();
            assert_eq!(command.read().unwrap()[0].instance_count as usize, want.len());
            assert_same("visible", &output.read().unwrap()[..want.len()], &want);
        }
        assert_eq!((gpu.stats(), before.submissions), (before, 0));
        assert!(matches!(Table::sequence(1).evaluate(&gpu), Err(Error::NoQueue)));
    });
}
