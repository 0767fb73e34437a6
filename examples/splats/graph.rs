//! The whole renderer, as one graph.

use ashsift::{Compact, Expand, Gpu, Graph, ImageImport, ImageInfo, Import, Kernel, Parameter, Partition};
use ashsift::{Program, Result, Sort, WorkgroupKernel};

use crate::camera::Camera;
use crate::scene::{Scene, Splat};

/// A splat as the screen sees it. `blend.glsl` says what the shape is.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Spot {
    center: [f32; 2],
    shape: [f32; 3],
    color: [f32; 3],
    opacity: f32,
}

ashsift::impl_element!(Spot { center, shape, color, opacity });

/// A box holds the first tile that a splat touches, and how many it touches across and down, in 16 bits each.
const COUNT_TILES: &str = "count = (boxes(id).y & 0xffff) * (boxes(id).y >> 16);";

const NAME_PAIR: &str = "
    id = ids(source);
    uint across = boxes(id).y & 0xffff;
    tile = boxes(id).x + rank / across * camera.tiles.x + rank % across;";

pub struct Renderer {
    pub program: Program,
    pub splats: Import<Splat>,
    pub harmonics: Import<[f32; 3]>,
    pub camera: Parameter<Camera>,
    pub picture: ImageImport,
    /// How many pairs of a splat and a tile the frame has. The picture is whole only if they had room.
    pub needed: Import<u32>,
}

/// The pixels that one workgroup blends.
pub fn tile_size(gpu: &Gpu) -> [usize; 2] {
    [16, if gpu.capabilities().invocations() >= 256 { 16 } else { 8 }]
}

impl Renderer {
    pub fn new(gpu: &Gpu, scene: &Scene, picture: ImageInfo, room: usize) -> Result<Self> {
        let (len, size) = (scene.splats.len(), tile_size(gpu));
        let tiles = [0, 1].map(|axis| picture.size(0)[axis].div_ceil(size[axis]));
        let mut graph = Graph::new("splats", gpu.capabilities());
        let (splats, harmonics) = (graph.import("splats", len)?, graph.import("harmonics", scene.harmonics.len())?);
        let (camera, needed) = (graph.parameter("camera")?, graph.import("needed", 1)?);
        let picture = graph.import_image("picture", picture)?;

        // Project, and keep what is in view.
        let (spots, boxes) = (graph.transient::<Spot>("spots", len)?, graph.transient::<[u32; 2]>("boxes", len)?);
        let (depths, is_seen) = (graph.transient::<f32>("depths", len)?, graph.transient_flags("is seen", len)?);
        let project = Kernel::new("project", len, include_str!("project.glsl"))
            .functions(&format!("#define TERMS {}\n{}", scene.terms, include_str!("harmonics.glsl")))
            .parameter("camera", camera)
            .input("splat", splats)
            .input("harmonics", harmonics)
            .channels("harmonics", scene.terms);
        graph.add(
            project
                .output("spot", &spots)
                .output("box", &boxes)
                .output("depth", &depths)
                .output_flags("is_seen", &is_seen),
        )?;
        let (seen, ids) = (graph.transient("seen", 1)?, graph.transient("ids", len)?);
        let seen_depths = graph.transient::<f32>("seen depths", len)?;
        graph.add_named("cull", Compact::new(depths, is_seen, &seen_depths, &seen).with_indices(&ids))?;

        // From front to back, each splat makes a pair with every tile that it touches.
        graph.add_named("sort by depth", Sort::in_place(seen_depths.limited_by(&seen)?).with_column(&ids, &ids))?;
        let (counts, pairs) = (graph.transient("counts", len)?.limited_by(&seen)?, graph.transient("pairs", 1)?);
        let count = Kernel::new("count tiles", len, COUNT_TILES).input("id", &ids).input_array("boxes", &boxes);
        graph.add(count.output("count", &counts))?;
        let [sources, ranks, pair_ids, pair_tiles, by_tile] =
            ["sources", "ranks", "pair ids", "pair tiles", "by tile"].map(|name| graph.transient::<u32>(name, room));
        let [sources, ranks, pair_ids, pair_tiles, by_tile] = [sources?, ranks?, pair_ids?, pair_tiles?, by_tile?];
        graph.add(Expand::new(counts, &sources, &pairs).with_ranks(&ranks).with_needed_count(needed))?;
        let name = Kernel::new("name pairs", room, NAME_PAIR).limited_by(&pairs).parameter("camera", camera);
        let name = name
            .input("source", sources)
            .input("rank", ranks)
            .input_array("ids", ids.limited_by(seen)?)
            .input_array("boxes", boxes);
        graph.add(name.output("id", &pair_ids).output("tile", &pair_tiles))?;

        // Grouping is stable, so each tile's splats stay in that order.
        let offsets = graph.transient("offsets", tiles[0] * tiles[1] + 1)?;
        graph
            .add_named("group by tile", Partition::new(pair_ids, pair_tiles.limited_by(pairs)?, &by_tile, &offsets))?;
        let blend = WorkgroupKernel::new("blend", tiles, size, "blend_tile();").functions(include_str!("blend.glsl"));
        let blend = blend.input_array("offsets", &offsets).input_array("spots", spots).output_image("picture", picture);
        graph.add(blend.input_array("ids", by_tile.limited_by(offsets.slice(offsets.len() - 1..)?)?))?;
        Ok(Self { program: Program::new(gpu, graph)?, splats, harmonics, camera, picture, needed })
    }
}
