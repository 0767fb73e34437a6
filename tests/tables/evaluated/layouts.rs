//! Strides, narrow types, wide rows, and tables larger than a descriptor.

use ashsift::Table;
use ashsift::table::{ElementType, Format, Layout};
use bytemuck::{Pod, Zeroable};

use super::with_each_tuning;
use crate::support::{assert_refused, assert_same, lowered, random_words, with_gpu};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    tag: u8,
    colour: [u8; 3],
    uv: [i16; 2],
}

#[test]
fn attributes_of_interleaved_vertices_are_tables_over_one_upload() {
    with_each_tuning(|gpu| {
        let vertex = |(index, word): (u16, u32)| {
            let [tag, colour @ ..] = word.to_le_bytes();
            Vertex { position: [index.into(), 1.0, -2.0], tag, colour, uv: bytemuck::cast(word) }
        };
        let vertices: Vec<_> = (0..).zip(random_words(1, 3001)).map(vertex).collect();
        let words = Table::new(&vertices, Format::of::<[u32; 5]>()).unwrap();
        let attribute =
            |format, offset| Table::new(&words, Layout::new(format).byte_offset(offset).byte_stride(20)).unwrap();
        let (position, tag) = (attribute(Format::of::<[f32; 3]>(), 0), attribute(Format::of::<u8>(), 12));
        let (colour, uv) = (attribute(Format::of::<[u8; 3]>(), 13), attribute(Format::of::<[i16; 2]>(), 16));

        let mask = tag.lt(100);
        let results = [position.dot([1, 2, 3]), (&colour + &tag).filter(&mask), uv.swizzle(&[1, 0]).filter(&mask)];
        Table::evaluate_all(gpu, &results).unwrap();
        // Three results, their count, and the upload.
        assert_eq!(gpu.stats().allocations, 5);

        let kept = || vertices.iter().filter(|vertex| vertex.tag < 100);
        let dots: Vec<_> = vertices.iter().map(|vertex| vertex.position[0] - 4.0).collect();
        let colours: Vec<_> = kept().map(|vertex| vertex.colour.map(|part| part.wrapping_add(vertex.tag))).collect();
        let uvs: Vec<_> = kept().map(|vertex| [vertex.uv[1], vertex.uv[0]]).collect();
        assert_same("dots", &results[0].read(..).unwrap(), &dots);
        assert_same("colours", &results[1].read(..).unwrap(), &colours);
        assert_same("uvs", &results[2].read(..).unwrap(), &uvs);
    });
}

#[test]
fn adjacent_columns_are_a_view_of_the_result_and_read_packed() {
    with_gpu(|gpu| {
        let x = Table::from_rows(&[[1u8, 2, 3], [4, 5, 6], [7, 8, 9]]) * 2;
        let columns = x.swizzle(&[1, 2]);
        let (part, whole) = (columns.evaluate(gpu).unwrap(), x.vector().unwrap());
        assert_eq!((part.byte_stride(), part.chunks()[0].raw_handle()), (3, (whole.chunks()[0].raw_handle().0, 1)));
        assert_eq!(columns.read::<u8>(1..).unwrap(), [10, 12, 16, 18]);
        let (late, early) = (2, 1);
        assert_eq!([late..early, 3..9].map(|rows| columns.read::<u8>(rows).unwrap().len()), [0, 0]);
        assert_eq!(columns.read::<[u8; 2]>(2..=usize::MAX).unwrap(), [[16, 18]]);
        assert_eq!((columns + 1).to_vec::<u8>(gpu).unwrap(), [5, 7, 11, 13, 17, 19]);

        let empty = (Table::from_rows(Vec::<[u8; 3]>::new()) * 2).swizzle(&[2]);
        assert_eq!(empty.to_vec::<u8>(gpu).unwrap(), []);
    });
}

#[test]
fn a_table_can_stand_on_the_bytes_of_a_computed_one() {
    with_gpu(|gpu| {
        let words = Table::sequence(4) * 0x0101 + 0x0300_0001;
        let halves = Table::new(&words, Layout::new(Format::of::<[u16; 2]>()).byte_offset(2).len(3)).unwrap();
        assert_eq!((&halves + 1).to_vec::<u16>(gpu).unwrap(), [0x301, 0x103, 0x301, 0x204, 0x301, 0x305]);
        let second =
            Table::new(halves.swizzle(&[1]), Layout::new(Format::of::<u8>()).byte_offset(4).constant()).unwrap();
        assert_eq!((Table::sequence(2) + second).to_vec::<i32>(gpu).unwrap(), [3, 4]);
        assert!(words.vector().is_err());
    });
}

#[test]
fn rows_of_64_elements_are_computed_filtered_and_summed() {
    with_each_tuning(|gpu| {
        let rows: Vec<[u32; 64]> = bytemuck::pod_collect_to_vec(&random_words(2, 64 * 333));
        let (x, reversed): (_, Vec<_>) = (Table::from_rows(&rows), (0..64).rev().collect());
        // Together these are more than shared memory takes.
        let (turned, narrow) = (x.swizzle(&reversed), x.swizzle(&reversed[1..]).cast(ElementType::U8));
        let kept = turned.filter(&x.swizzle(&[0]).lt(1u32 << 31));
        Table::evaluate_all(gpu, [&narrow, &kept]).unwrap();

        let bytes: Vec<_> = rows.iter().flat_map(|row| row[..63].iter().rev().map(|&word| word as u8)).collect();
        let want: Vec<_> =
            rows.iter().filter(|row| row[0] < 1 << 31).flat_map(|row| row.iter().rev().copied()).collect();
        assert_same("narrow", &narrow.read(..).unwrap(), &bytes);
        assert_same("kept", &kept.read(..).unwrap(), &want);
        let sums: Vec<_> = (0..64).map(|lane| rows.iter().map(|row| row[lane] / 512).sum::<u32>()).collect();
        assert_same("sums", &(x / 512).sum().to_vec(gpu).unwrap(), &sums);
    });
}

#[test]
fn tables_are_cut_at_the_descriptor_range_and_scratch_at_the_size_of_a_buffer() {
    with_each_tuning(|gpu| {
        let gpu = &lowered(gpu, |capabilities| capabilities.with_descriptor_bytes(4096).with_buffer_bytes(64 << 10));
        let rows: Vec<[u8; 3]> = random_words(3, 20_001)
            .iter()
            .map(|word| bytemuck::cast::<_, [u8; 4]>(*word))
            .map(|[a, b, c, _]| [a, b, c])
            .collect();
        let x = Table::from_rows(&rows) + Table::sequence(rows.len()).cast(ElementType::U8);
        let kept = x.filter(&x.swizzle(&[1]).gt(77));
        let (sums, bounds) = (kept.cumsum().cast(ElementType::U8), kept.extent());
        Table::evaluate_all(gpu, [&kept, &sums, &bounds]).unwrap();

        let moved = rows.iter().enumerate().map(|(index, row)| row.map(|part| part.wrapping_add(index as u8)));
        let want: Vec<_> = moved.filter(|row| row[1] > 77).collect();
        let add = |sum: &mut [u8; 3], row: &[u8; 3]| {
            *sum = [0, 1, 2].map(|lane| sum[lane].wrapping_add(row[lane]));
            Some(*sum)
        };
        assert_same("kept", &kept.read(..).unwrap(), &want);
        assert_same("sums", &sums.read(..).unwrap(), &want.iter().scan([0; 3], add).collect::<Vec<_>>());
        assert_eq!(bounds.read::<u8>(..).unwrap(), [0, 255, 78, 255, 0, 255]);

        assert_refused(x.gather(0).evaluate(gpu), &["u8x3[20001]", "60004 bytes", "one descriptor reaches"]);
        assert_refused(x.cast(ElementType::F32).evaluate(gpu), &["240012", "at most 65536"]);
    });
}
