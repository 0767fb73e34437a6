//! Arrow's arrays and glam's types.

use arrow_array::types::{Float32Type, Float64Type, Int8Type, Int64Type, UInt32Type};
use arrow_array::{Array, BooleanArray, Float64Array, Int8Array, StringArray, TimestampSecondArray};
use ashsift::{Compact, Flags, Graph, Kernel, Program, Table};
use glam::{Affine3A, IVec2, Mat4, Quat, Vec3, Vec3A, Vec4};

use crate::support::{assert_refused, with_gpu};

#[test]
fn an_array_at_any_offset_comes_back_with_its_nulls() {
    with_gpu(|gpu| {
        let whole = Int8Array::new((1..=100).collect(), Some((0..100).map(|slot| slot % 3 != 1).collect()));
        for array in
            [(0, 100), (1, 70), (13, 64), (33, 31), (2, 2), (99, 0)].map(|(first, len)| whole.slice(first, len))
        {
            let (x, valid) = Table::from_arrow(&array).unwrap();
            assert_eq!(x.to_nullable_arrow::<Int8Type>(gpu, &valid).unwrap(), array);
            assert_eq!(x.to_vec::<i8>(gpu).unwrap(), Vec::from_iter(array.iter().map(Option::unwrap_or_default)));
            assert_eq!(x.filter(&valid).to_arrow::<Int8Type>(gpu).unwrap(), array.iter().flatten().collect());

            let (slots, count) = (gpu.buffer::<u32>(100).unwrap(), gpu.buffer::<u32>(1).unwrap());
            gpu.run(Compact::indices(Flags::from_arrow(gpu, &array).unwrap(), &slots, &count)).unwrap();
            let want: Vec<_> = (0..array.len() as u32).filter(|&slot| array.is_valid(slot as usize)).collect();
            assert_eq!(slots.read().unwrap()[..count.read().unwrap()[0] as usize], want);
        }
    });
}

#[test]
fn arrays_keep_their_types_or_are_refused() {
    with_gpu(|gpu| {
        let values = |array: &dyn Array| Table::from_arrow(array).unwrap().0;
        let doubles = values(&Float64Array::from(vec![Some(0.1), None, Some(-1e300)]));
        assert_eq!(doubles.sort().to_arrow::<Float64Type>(gpu).unwrap().values(), &[-1e300, 0.0, 0.1]);
        let times = values(&TimestampSecondArray::from(vec![1 << 40, 5]));
        assert_eq!(times.max().to_arrow::<Int64Type>(gpu).unwrap().values(), &[1 << 40]);
        let mask = values(&BooleanArray::from(vec![Some(false), Some(true), None, Some(false)]).slice(1, 3));
        assert_eq!(mask.to_arrow::<UInt32Type>(gpu).unwrap().values(), &[1, 0, 0]);

        assert_refused(Table::from_arrow(&StringArray::from(vec!["a"])), &["no element for Arrow's Utf8"]);
        assert_refused(doubles.to_arrow::<Float32Type>(gpu), &["f64, which is not made of f32"]);
        assert_refused(times.swizzle(&[0, 0]).to_arrow::<Int64Type>(gpu), &["has i64x2; swizzle"]);
        assert_refused(
            times.to_nullable_arrow::<Int64Type>(gpu, &mask),
            &["to_nullable_arrow(i64[2], u32[3]): the lengths 2 and 3 differ"],
        );
    });
}

#[test]
fn glams_types_are_rows_operands_parameters_and_elements() {
    with_gpu(|gpu| {
        let (point, turn) = (Vec3::new(1.0, 2.0, -4.0), Quat::from_rotation_y(0.7));
        let pose = Affine3A::from_rotation_translation(turn, Vec3::new(3.0, 0.0, -9.0));
        let lens = Mat4::from_cols(Vec4::X * 2.0, Vec4::Y, Vec4::new(0.0, 0.0, -1.1, -1.0), Vec4::Z * -0.2);
        let x = Table::from(vec![point]);
        for (table, want) in [
            (x.transform(pose), pose.transform_point3(point)),
            (x.transform(turn), turn * point),
            (x.transform(lens), lens.project_point3(point)),
            (x.cross(Vec3A::X) + Vec3::ONE, point.cross(Vec3::X) + 1.0),
        ] {
            assert!(table.item::<Vec3>(gpu).unwrap().abs_diff_eq(want, 1e-5), "{table:?}");
        }
        assert_eq!((Table::constant(IVec2::new(1, -2)) * 2).item::<IVec2>(gpu).unwrap(), IVec2::new(2, -4));

        let (points, moved) = (gpu.upload(&[point]).unwrap(), gpu.buffer::<Vec4>(2).unwrap());
        let mut graph = Graph::new("test", gpu.capabilities());
        let (matrix, [first, second]) =
            (graph.parameter::<Mat4>("matrix").unwrap(), [0, 1].map(|at| moved.slice(at..=at).unwrap()));
        let kernel = Kernel::new("move", 1, "moved = matrix * vec4(point, 1);");
        graph.add(kernel.input("point", &points).parameter("matrix", matrix).output("moved", &first)).unwrap();
        let extended = Table::interleave([Table::from_buffer(&points), Table::constant(1)]);
        graph.add(extended.transform(Table::from_parameter(matrix)).write_to(&second)).unwrap();
        Program::new(gpu, graph).unwrap().job().unwrap().set(matrix, &lens).unwrap().run().unwrap();
        assert!(moved.read().unwrap().iter().all(|own| own.abs_diff_eq(lens * point.extend(1.0), 1e-5)));
    });
}
