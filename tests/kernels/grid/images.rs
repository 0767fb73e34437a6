//! Kernels that sample, load and store images.

use ashsift::{
    Capabilities, Features, Gpu, Graph, Image, ImageFormat as Format, ImageImport, ImageInfo, Kernel, Program,
};

use super::with_each_tuning;
use crate::support::rig::{Cut, Rig};
use crate::support::{assert_refused, assert_same, lowered, random_words, with_features, with_gpu};

/// A graph whose images are imported and bound in one step.
pub struct Scene<'a> {
    gpu: &'a Gpu,
    pub graph: Graph,
    images: Vec<(ImageImport, Image)>,
}

impl<'a> Scene<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, graph: Graph::new("test", gpu.capabilities()), images: Vec::new() }
    }

    pub fn import(&mut self, image: &Image) -> ImageImport {
        self.images.push((self.graph.import_image("image", image.info()).unwrap(), image.clone()));
        self.images[self.images.len() - 1].0
    }

    pub fn blank(&mut self, info: ImageInfo) -> (ImageImport, Image) {
        let image = self.gpu.image(info).unwrap();
        (self.import(&image), image)
    }

    pub fn run(self) {
        let mut job = Program::new(self.gpu, self.graph).unwrap().job().unwrap();
        self.images.iter().for_each(|(import, image)| _ = job.bind_image(*import, image).unwrap());
        job.run().unwrap();
    }
}

#[test]
fn each_level_of_a_pyramid_is_made_from_the_one_before_and_any_size_compiles_nothing() {
    let body = "uvec2 at = 2 * cell.xy;
        coarse_set(cell, max(max(fine(at), fine(at + uvec2(1, 0))), max(fine(at + uvec2(0, 1)), fine(at + 1))));";
    with_each_tuning(|gpu| {
        let compiled = [[67, 130], [300, 5]].map(|size| {
            let (mut scene, info) = (Scene::new(gpu), ImageInfo::new_2d(Format::R32Uint, size).with_all_levels());
            let (pyramid, image) = scene.blank(info);
            let mut want = random_words(1, size[0] * size[1]);
            image.write(0, &want).unwrap();
            for level in 1..info.levels() {
                let [fine, coarse] = [level - 1, level].map(|own| pyramid.level(own).unwrap());
                let kernel = Kernel::new("halve", coarse.size(), body).output_image("coarse", coarse);
                scene
                    .graph
                    .add(if level % 2 == 0 {
                        kernel.input_image("fine", fine)
                    } else {
                        kernel.sampled_image("fine", fine)
                    })
                    .unwrap();
            }
            scene.run();
            for level in 1..info.levels() {
                let ([fine_width, fine_height, _], [width, height, _]) = (info.size(level - 1), info.size(level));
                let fine =
                    |x: usize, y: usize| if x < fine_width && y < fine_height { want[y * fine_width + x] } else { 0 };
                let coarse = |at: usize| {
                    (0..4).map(|corner| fine(at % width * 2 + corner % 2, at / width * 2 + corner / 2)).max().unwrap()
                };
                want = (0..width * height).map(coarse).collect();
                assert_same(&format!("level {level}"), &image.read(level).unwrap(), &want);
            }
            gpu.stats().shaders_compiled
        });
        assert_eq!(compiled[0], compiled[1]);
    });
}

#[test]
fn arrays_and_volumes_are_reached_by_level_and_nothing_outside_them() {
    let body = "ivec3 at = ivec3(cell) - 1;
        target_set(at, ivec2(source(at, 1).x + 1, source(at, 2).x + int(source_levels() * 100 + source_size(1).z)));
        if (any(greaterThanEqual(uvec3(at), target_size()))) outside_add(uvec2(0), 1 + source(at, 1).y);";
    with_each_tuning(|gpu| {
        for info in
            [ImageInfo::new_array(Format::Rg32Sint, [10, 7], 6), ImageInfo::new_3d(Format::Rg32Sint, [10, 7, 6])]
        {
            let (mut scene, info) = (Scene::new(gpu), info.with_levels(2));
            let ((source, given), (target, result)) = (scene.blank(info), scene.blank(info));
            let (outside, count) = scene.blank(ImageInfo::new_2d(Format::R32Sint, [1, 1]));
            let (size, len) = (info.size(1), info.size(1).iter().product::<usize>() as i32);
            given.write(1, &(0..len).map(|at| [at * 3, 9]).collect::<Vec<_>>()).unwrap();
            let kernel = Kernel::new("shift", size.map(|side| side + 2), body).sampled_image("source", source);
            scene
                .graph
                .add(kernel.output_image("target", target.level(1).unwrap()).output_image("outside", outside))
                .unwrap();
            scene.run();
            let want: Vec<_> = (0..len).map(|at| [at * 3 + 1, 200 + size[2] as i32]).collect();
            assert_same("level 1", &result.read(1).unwrap(), &want);
            assert!(result.read::<i32>(0).unwrap().iter().all(|&value| value == 0));
            assert_eq!(
                count.read::<i32>(0).unwrap(),
                [size.iter().map(|side| side + 2).product::<usize>() as i32 - len]
            );
        }
    });
}

#[test]
fn sampling_filters_as_the_image_was_bound_and_decodes_its_format() {
    let body = "result_set(cell, vec4(color_sample(vec2(0.375, 0.5)).r, color_sample(vec2(0.5), 1.0).r,
        textureGather(color_sampler, vec2(0.5), 1).y, depth(uvec2(1, 0))));";
    with_gpu(|gpu| {
        let color = gpu.image(ImageInfo::new_2d(Format::Bgra8Srgb, [2, 1]).with_levels(2)).unwrap();
        color.write(0, &[[0u8, 0, 0, 0], [0, 255, 255, 0]]).unwrap();
        color.write(1, &[0u8, 0, 188, 0]).unwrap();
        for (color, between) in [(color.clone(), 0.0), (color.linear().unwrap(), 0.25)] {
            let mut scene = Scene::new(gpu);
            let (depth, depths) = scene.blank(ImageInfo::new_2d(Format::Depth32, [2, 1]));
            depths.write(0, &[0.125f32, 0.75]).unwrap();
            let (color, (result, texel)) =
                (scene.import(&color), scene.blank(ImageInfo::new_2d(Format::Rgba32Float, [1, 1])));
            let kernel = Kernel::new("look", 1, body).sampled_image("color", color).sampled_image("depth", depth);
            scene.graph.add(kernel.output_image("result", result)).unwrap();
            scene.run();
            let got = texel.read::<f32>(0).unwrap();
            assert!(
                got.iter().zip([between, 0.503, 1.0, 0.75]).all(|(got, want)| (got - want).abs() < 0.01),
                "{got:?}"
            );
        }
    });
}

#[test]
fn a_format_without_a_name_in_glsl_is_stored_only_with_the_feature() {
    let paint = |gpu: &Gpu| {
        let mut scene = Scene::new(gpu);
        let (import, image) = scene.blank(ImageInfo::new_2d(Format::Bgra8Unorm, [1, 1]));
        scene.graph.add(Kernel::new("paint", 1, "a_set(cell, vec4(1, 0, 0, 1));").output_image("a", import)).unwrap();
        (scene.graph, import, image)
    };
    with_gpu(|gpu| assert_refused(Program::new(gpu, paint(gpu).0), &["test/paint", "IMAGE_WRITE_WITHOUT_FORMAT"]));
    with_features(Features::IMAGE_WRITE_WITHOUT_FORMAT, |gpu| {
        let (graph, import, image) = paint(gpu);
        Program::new(gpu, graph).unwrap().job().unwrap().bind_image(import, &image).unwrap().run().unwrap();
        assert_eq!(image.read::<u8>(0).unwrap(), [0, 0, 255, 255]);
    });
}

#[test]
fn what_no_device_could_do_with_an_image_is_refused_when_it_is_added() {
    let (mut graph, flat) = (Graph::new("test", Capabilities::floor()), ImageInfo::new_2d(Format::R32Float, [8, 4]));
    assert_refused(graph.import_image("a", flat.with_levels(5)), &["test", "8 x 4", "1 to 4 levels"]);
    assert_refused(graph.import_image("a", ImageInfo::new_3d(Format::R32Float, [8, 4, 0])), &["each side"]);
    assert_refused(graph.import_image("a", flat.with_samples(3)), &["power of two"]);
    assert_refused(graph.import_image("a", flat.with_samples(4).with_levels(2)), &["one level"]);
    let mips = graph.import_image("mips", flat.with_levels(4)).unwrap();
    let depth = graph.import_image("depth", ImageInfo::new_2d(Format::Depth32, [8, 4])).unwrap();
    let foreign = Graph::new("other", Capabilities::floor()).import_image("a", flat).unwrap();
    assert_refused(mips.level(4), &["no level 4"]);

    let (kernel, level) = (|| Kernel::new("k", 1, ""), |level| mips.level(level).unwrap());
    let writing = || kernel().output_image("a", level(1));
    let cases: [(Kernel, &[&str]); 8] = [
        (kernel().output_image("a", mips), &["test/k", "ImageImport::level"]),
        (kernel().output_image("a", depth), &["Depth32", "only be sampled"]),
        (kernel().sampled_image("a", mips), &["writes nothing"]),
        (writing().sampled_image("b", mips), &["overlaps \"b\" at level 1 of \"mips\""]),
        (writing().sampled_image("b", foreign), &["another graph"]),
        (writing().sampled_image("a_size", depth), &["used twice"]),
        (writing().sampled_image("max", depth), &["GLSL's function"]),
        (
            ["b", "c", "d", "e"].iter().fold(writing(), |all, name| all.input_image(name, level(0))),
            &["5 storage images", "4"],
        ),
    ];
    cases.into_iter().for_each(|(kernel, parts)| assert_refused(graph.add(kernel), parts));
}

#[test]
fn images_that_do_not_suit_are_refused_when_they_are_made_filled_or_bound() {
    with_gpu(|gpu| {
        let info = ImageInfo::new_2d(Format::R32Float, [4, 2]);
        assert_refused(gpu.image(info.with_samples(4)), &["only a host"]);
        assert_refused(gpu.image(ImageInfo::new_3d(Format::R32Float, [65_536; 3])), &["65536 x 65536", "allows"]);
        let image = gpu.image(info).unwrap();
        assert_refused(image.write(0, &[0f32; 7]), &["32 bytes", "28"]);
        assert_refused(image.read::<[f32; 3]>(0), &["32 bytes", "12"]);
        assert_refused(image.read::<f32>(1), &["no level 1"]);
        assert_refused(gpu.image(ImageInfo::new_2d(Format::R32Uint, [1, 1])).unwrap().linear(), &["cannot filter"]);

        let mut graph = Graph::new("test", gpu.capabilities());
        let [a, b] = ["a", "b"].map(|name| graph.import_image(name, info).unwrap());
        let kernel = |body| Kernel::new("copy", [4, 2], body).sampled_image("a", a).output_image("b", b);
        let mut wrong = graph.clone();
        wrong.add(kernel("b_set(cell, b(cell));")).unwrap();
        assert_refused(Program::new(gpu, wrong), &["body:1", "b is an output_image"]);
        graph.add(kernel("b_set(cell, a(cell));")).unwrap();
        let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
        for other in [
            ImageInfo::new_2d(Format::R32Uint, [4, 2]),
            ImageInfo::new_array(Format::R32Float, [4, 2], 1),
            info.with_levels(2),
        ] {
            assert_refused(
                job.bind_image(a, &gpu.image(other).unwrap()),
                &["\"a\"", &other.to_string(), &info.to_string()],
            );
        }
        assert_refused(job.bind_image(a, &image).unwrap().run(), &["no image is bound to \"b\""]);
        assert_refused(job.bind_image(b, &image).unwrap().run(), &["\"b\" is written", "\"a\""]);
        for value in [1f32, 2.0] {
            let target = gpu.image(info).unwrap();
            image.write(0, &[value; 8]).unwrap();
            job.bind_image(b, &target).unwrap().run().unwrap();
            assert_eq!(target.read::<f32>(0).unwrap(), [value; 8]);
        }
    });
}

#[test]
fn with_images_each_cell_of_any_grid_runs_once_and_knows_its_index() {
    with_each_tuning(|gpu| {
        let gpu = &lowered(gpu, |own| own.with_group_count(5));
        for grid in [[1, 1, 1], [1000, 1, 1], [1, 300, 1], [64, 48, 1], [70, 3, 2], [33, 50, 3], [9, 0, 9]] {
            let (mut rig, len) = (Rig::new(gpu), grid.iter().product::<usize>() as u32);
            let (seen, image) = (
                rig.input("seen", &vec![0u32; len as usize + 1], &Cut::WHOLE),
                rig.image(ImageInfo::new_2d(Format::R32Uint, [1, 1])),
            );
            let kernel =
                Kernel::new("visit", grid, "seen_add(min(flatten(cell), seen_len() - 1), index + 1 + zero(cell));");
            rig.graph.add(kernel.update_array("seen", seen).input_image("zero", image)).unwrap();
            rig.expect("seen", &(1..=len).collect::<Vec<_>>());
            rig.run();
        }
    });
}
